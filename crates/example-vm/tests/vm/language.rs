//! Both tiers give the same results and the same errors.

use crate::Program;

/// Returns what the program printed, and then its error.
fn run_in_both_tiers(source: &str) -> String {
    let program = Program::new(source);
    let [compiled, interpreted] = [&[][..], &["--no-jit"]].map(|options| {
        let output = program.command(options).output().unwrap();
        assert_eq!(output.status.code(), Some(i32::from(!output.stderr.is_empty())));
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        text.replace(program.file("main.toy").to_str().unwrap(), "main.toy")
    });
    assert_eq!(compiled, interpreted);
    compiled
}

/// `body` is first run on arguments that make it hot, and then on others.
fn after_warming(body: &str, usual: &str, then: &str) -> String {
    run_in_both_tiers(&format!(
        "fn f(a, b) {{ {body} }}\nlet i = 0; while i < 3000 {{ f({usual}); i = i + 1; }}\nprint(f({then}));"
    ))
}

#[test]
fn a_wrong_guess_changes_no_result() {
    let huge = "4611686018427387904";
    for (body, usual, then, expected) in [
        ("return a + b;", "i, 1", "2, 3", "5"),
        ("return a + b;", "i, 1", "2, 0.5", "2.5"),
        ("return a + b;", "i, 1", "\"n\", 1", "n1"),
        ("return a * b > 0;", "i, 2", &format!("{huge}, 2"), "true"),
        ("return a - b < 0;", "i, 2", &format!("0 - {huge} - {huge}, 1"), "true"),
        ("return a % b;", "i, 7", "7, 0", "NaN"),
        ("return a >= b;", "i, 7", "7, 7", "true"),
        ("return a.x;", "{x: i}, 0", "{y: 1, x: 2}, 0", "2"),
        ("if b { return a.x; } return 0;", "{x: i}, false", "{x: 9}, 0", "9"),
        ("a[0] = b; return a[0];", "[1], i", "[1], nil", "nil"),
    ] {
        assert_eq!(after_warming(body, usual, then).trim(), expected, "{body} of {then}");
    }
}

#[test]
fn an_error_in_machine_code_has_its_place() {
    assert_eq!(
        after_warming("return a[b];", "[1], 0", "[1], 5").lines().take(2).collect::<Vec<_>>(),
        ["the list has no element 5", "  in f at main.toy:1:22"]
    );
}

#[test]
fn collections_keep_what_is_reachable() {
    let source = "
        let list = nil; let i = 0;
        while i < 100000 {
          let waste = [{text: \"n\" + i}];
          if i % 100 == 0 { list = {next: list, item: waste}; }
          i = i + 1;
        }
        let count = 0; let first = nil;
        while list != nil { first = list.item[0].text; list = list.next; count = count + 1; }
        print(count, first);";
    assert_eq!(run_in_both_tiers(source), "1000 n0\n");
}

#[test]
fn bad_programs_get_a_message() {
    assert!(run_in_both_tiers("let x = ;").starts_with("main.toy:1:9: "));
    assert!(run_in_both_tiers("fn f() { return f(); } f();").contains("nested too deeply"));
    assert!(run_in_both_tiers(&"(".repeat(100_000)).starts_with("main.toy:1:"));
    assert_eq!(run_in_both_tiers("\u{feff}print(1);\r\nprint(2);\r\n"), "1\n2\n");
}
