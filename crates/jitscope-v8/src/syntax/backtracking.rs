//! Finds the forms of pattern whose time can grow faster than their input.

use oxc_allocator::Allocator;
use oxc_regular_expression::ast::*;
use oxc_regular_expression::{LiteralParser, Options};

/// The parser recurses, and longer patterns are lists of words.
const LONGEST_PATTERN: usize = 500;

/// The ASCII characters that a term can match.
type Characters = u128;

pub(crate) fn can_backtrack(pattern: &str) -> bool {
    let allocator = Allocator::default();
    let parser = LiteralParser::new(&allocator, pattern, None, Options::default());
    pattern.len() <= LONGEST_PATTERN
        && parser.parse().is_ok_and(|it| {
            it.body.body.iter().any(|alternative| is_tried_from_each_start(&alternative.body))
                || is_ambiguous(&it.body)
        })
}

/// Like `\s+$` or `.*x`: a run is scanned to its end from each of its characters, if the rest fails.
fn is_tried_from_each_start(terms: &[Term<'_>]) -> bool {
    let [first, rest @ ..] = terms else { return false };
    let repeats = match sole_term(first) {
        Term::Quantifier(it) => it.max.is_none() && is_single(&it.body),
        _ => false,
    };
    repeats && rest.iter().any(can_fail)
}

/// Like `(a+)+`, `(a|ab)*` or `\s*\s*x`: the same text can be divided in many ways.
fn is_ambiguous(disjunction: &Disjunction<'_>) -> bool {
    disjunction.body.iter().any(|alternative| {
        let terms = &alternative.body;
        let overlaps_next = |(index, term): (usize, &Term<'_>)| {
            let later = terms[index + 1..].iter();
            let skipped =
                later.clone().take_while(|it| !can_fail(it) || starts(it) & run(term) != 0).count();
            later.take(skipped).any(|next| run(term) & run(next) != 0)
        };
        terms.iter().enumerate().any(overlaps_next) || terms.iter().any(has_ambiguous_inside)
    })
}

fn has_ambiguous_inside(term: &Term<'_>) -> bool {
    let Term::Quantifier(outer) = term else { return group(term).is_some_and(is_ambiguous) };
    let Some(body) = group(&outer.body) else { return false };
    let firsts: Vec<_> = body.body.iter().map(|it| starts_of(&it.body)).collect();
    let all_firsts = firsts.iter().fold(0, |all, it| all | it);
    // A repeat at the end of one round could as well begin the next.
    let runs_on = |it: &Alternative<'_>| {
        let optional_end = it.body.iter().rev().take_while(|it| !can_fail(it)).count();
        it.body.iter().rev().take(optional_end + 1).any(|it| run(it) & all_firsts != 0)
    };
    let overlap = is_single(&outer.body)
        && firsts.iter().map(|it| it.count_ones()).sum::<u32>() > all_firsts.count_ones();
    (outer.max.is_none() && (overlap || body.body.iter().any(runs_on))) || is_ambiguous(body)
}

/// The characters of a term like `x+`, and otherwise none.
fn run(term: &Term<'_>) -> Characters {
    match sole_term(term) {
        Term::Quantifier(it) if it.max.is_none() && is_single(&it.body) => starts(&it.body),
        _ => 0,
    }
}

fn can_fail(term: &Term<'_>) -> bool {
    match term {
        Term::Quantifier(it) => it.min > 0 && can_fail(&it.body),
        _ => group(term).is_none_or(|it| it.body.iter().all(|it| it.body.iter().any(can_fail))),
    }
}

/// Whether it matches exactly one character, as `\d` and `(.|\n)` do.
fn is_single(term: &Term<'_>) -> bool {
    use Term::*;
    let has_one = |it: &Alternative<'_>| matches!(&it.body[..], [only] if is_single(only));
    matches!(term, Character(_) | Dot(_) | CharacterClassEscape(_) | CharacterClass(_))
        || group(term).is_some_and(|it| it.body.iter().all(has_one))
}

fn starts_of(terms: &[Term<'_>]) -> Characters {
    let optional = terms.iter().take_while(|it| !can_fail(it)).count();
    terms.iter().take(optional + 1).fold(0, |all, term| all | starts(term))
}

fn starts(term: &Term<'_>) -> Characters {
    let of_member = |member: &CharacterClassContents<'_>| match member {
        CharacterClassContents::CharacterClassRange(it) => {
            matching(|c| (it.min.value..=it.max.value).contains(&c.into()))
        }
        CharacterClassContents::CharacterClassEscape(it) => of_escape(it.kind),
        CharacterClassContents::Character(it) => matching(|c| u32::from(c) == it.value),
        _ => 0,
    };
    match term {
        Term::Character(it) => matching(|c| u32::from(c) == it.value),
        Term::Dot(_) => matching(|c| c != b'\n'),
        Term::CharacterClassEscape(it) => of_escape(it.kind),
        Term::CharacterClass(class) => {
            let listed = class.body.iter().fold(0, |all, member| all | of_member(member));
            if class.negative { !listed } else { listed }
        }
        Term::Quantifier(it) => starts(&it.body),
        _ => {
            group(term).map_or(0, |it| it.body.iter().fold(0, |all, it| all | starts_of(&it.body)))
        }
    }
}

fn of_escape(kind: CharacterClassEscapeKind) -> Characters {
    use CharacterClassEscapeKind::*;
    let listed = match kind {
        D | NegativeD => matching(|c| c.is_ascii_digit()),
        S | NegativeS => matching(|c| c.is_ascii_whitespace()),
        W | NegativeW => matching(|c| c.is_ascii_alphanumeric() || c == b'_'),
    };
    if matches!(kind, D | S | W) { listed } else { !listed }
}

fn matching(test: impl Fn(u8) -> bool) -> Characters {
    (0..128).filter(|&c| test(c)).fold(0, |all, c| all | 1 << c)
}

fn group<'t, 'a>(term: &'t Term<'a>) -> Option<&'t Disjunction<'a>> {
    match term {
        Term::CapturingGroup(it) => Some(&it.body),
        Term::IgnoreGroup(it) => Some(&it.body),
        _ => None,
    }
}

/// What is inside any groups that hold nothing else.
fn sole_term<'t, 'a>(term: &'t Term<'a>) -> &'t Term<'a> {
    match group(term).map(|it| &it.body[..]) {
        Some([only]) if let [inner] = &only.body[..] => sole_term(inner),
        _ => term,
    }
}

#[cfg(test)]
mod tests {
    use super::can_backtrack;

    #[test]
    fn patterns_that_can_retry_are_told_from_those_that_cannot() {
        let slow = [
            r"\s+$",
            r"^\s+|\s+$",
            r"(.*)\.js",
            r"^(a+)+$",
            r"^(\w+\s?)*$",
            r"^(\d|\w)+!",
            r"^.*=.*;",
            r"^\s*,?\s*x",
            r"(a|b)+c",
            r"(?:.|\n)*?end",
        ];
        let fast = [
            r"^\s+",
            r"\s+",
            r"\d+\.?",
            r"^(\w+,)*$",
            r"^\w+@\w+$",
            r#"^"(?:[^"\\]|\\.)*""#,
            r"[a-z]",
            r"^(a|b)+c",
            "(",
        ];
        assert_eq!(slow.map(can_backtrack), [true; 10]);
        assert_eq!(fast.map(can_backtrack), [false; 9]);
    }
}
