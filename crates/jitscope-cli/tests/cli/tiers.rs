//! Every tier puts a tick at the same place as the interpreter, whose positions V8 logs itself.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::*;

const CALLEE: &str = "
exports.weigh = function weigh(item) {
  const base = item.length === undefined ? 1 : 2;
  return base + item.weight;
};";

/// The calls that never run use up the short operands, so the bytecodes after them are wide.
fn main_script() -> String {
    let unused: String = (0..150).map(|n| format!("Math.abs({n}); ")).collect();
    format!(
        "const {{ weigh }} = require('./callee.js');
        const items = Array.from({{ length: 48 }}, (_, n) => ({{ [`tag${{n}}`]: 1, price: n, weight: n, size: n }}));
        function total(never) {{
          let sum = 0;
          for (let i = 0; i < 48; i++) sum += items[i].price;
          if (never === -1) {{ {unused} }}
          for (let i = 0; i < 48; i++) {{
            sum += weigh(items[i]);
            sum += items[i].size;
          }}
          return sum;
        }}
        require({:?})(total, 250);",
        program("work.js")
    )
}

/// The places that have more than a twentieth of the ticks in inline caches, which must be most.
fn costly_sites(report: &Value) -> BTreeSet<String> {
    let in_scripts = |site: &&Value| in_script(site, "main.js") || in_script(site, "callee.js");
    let sites = || rows(&report["ics"]).iter().filter(in_scripts);
    let all = sum(sites(), "ticks");
    let costly = || sites().filter(|site| number(&site["ticks"]) * 20 > all);
    assert!(costly().all(|site| site["precision"] == "site"), "{:?}", Vec::from_iter(costly()));
    assert!(sum(costly(), "ticks") * 10 > all * 7, "{:?}", Vec::from_iter(sites()));
    let is_megamorphic = |site: &&Value| site["state"] == "megamorphic";
    let place = |it: &Value| format!("{} {}:{}", it["function"], it["line"], it["column"]);
    costly().filter(is_megamorphic).map(place).collect()
}

#[test]
fn baseline_and_maglev_code_have_the_interpreters_sites() {
    let planted = ["\"total\" 5:56", "\"total\" 9:29", "\"weigh\" 3:21", "\"weigh\" 4:22"];
    for project in Project::each() {
        project.write("callee.js", CALLEE);
        project.write("main.js", main_script());
        let tiers: &[(&str, &[&str])] = match project.node.major {
            ..24 => &[("baseline", &["--no-opt"])],
            24 => &[
                ("interpreted", &["--no-opt", "--no-maglev", "--no-sparkplug"]),
                ("baseline", &["--no-opt", "--no-maglev"]),
                ("mid-tier", &["--no-opt"]),
            ],
            _ => &[("mid-tier", &["--no-opt"])],
        };
        for &(tier, flags) in tiers {
            let words = [&["node"], flags, &["main.js"]].concat();
            succeed(&mut project.run(&["--rate", "4000"], &words));
            let report = project.report(&[RECORDING]);
            let total = rows(&report["functions"]).iter().find(|row| row["name"] == "total");
            let total = total.unwrap();
            assert!(number(&total["tiers"][tier]) * 2 > number(&total["selfTicks"]), "{total}");
            assert_eq!(costly_sites(&report), planted.map(String::from).into(), "{tier}");
            assert_eq!(report["records"]["skipped"], serde_json::json!({}));
        }
    }
}
