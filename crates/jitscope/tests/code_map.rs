//! The code map against a model that keeps a plain list.

use jitscope::CodeMap;
use jitscope::event::CodeAddr;
use proptest::prelude::*;

#[derive(Clone, Debug)]
enum Step {
    Insert(u64, u32),
    Move(u64, u64),
    Remove(u64),
}

#[derive(Default)]
struct Model(Vec<(u64, u32, usize)>);

impl Model {
    fn insert(&mut self, start: u64, size: u32, value: usize) -> Vec<usize> {
        let end = |start: u64, size: u32| start + u64::from(size.max(1));
        let overlaps = |e: &mut (u64, u32, usize)| e.0 < end(start, size) && start < end(e.0, e.1);
        let evicted = self.0.extract_if(.., overlaps).map(|e| e.2).collect();
        self.0.push((start, size, value));
        sorted(evicted)
    }

    fn remove(&mut self, start: u64) -> Option<(u64, u32, usize)> {
        self.0.extract_if(.., |e| e.0 == start).next()
    }

    fn find(&self, addr: u64) -> Option<(u64, u32, usize)> {
        let holds = |e: &&(u64, u32, usize)| (e.0..e.0 + u64::from(e.1.max(1))).contains(&addr);
        self.0.iter().find(holds).copied()
    }
}

fn sorted(mut values: Vec<usize>) -> Vec<usize> {
    values.sort_unstable();
    values
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        (0..48u64, 0..12u32).prop_map(|(start, size)| Step::Insert(start, size)),
        (0..48u64, 0..48u64).prop_map(|(from, to)| Step::Move(from, to)),
        (0..48u64).prop_map(Step::Remove),
    ]
}

proptest! {
    #[test]
    fn agrees_with_the_model(steps in prop::collection::vec(step(), 0..60)) {
        let (mut map, mut model) = (CodeMap::new(), Model::default());
        for (value, step) in steps.into_iter().enumerate() {
            match step {
                Step::Insert(start, size) => prop_assert_eq!(
                    sorted(map.insert(CodeAddr(start), size, value)),
                    model.insert(start, size, value)
                ),
                Step::Move(from, to) => prop_assert_eq!(
                    map.relocate(CodeAddr(from), CodeAddr(to)).map(sorted),
                    model.remove(from).map(|e| model.insert(to, e.1, e.2))
                ),
                Step::Remove(start) => prop_assert_eq!(
                    map.remove(CodeAddr(start)),
                    model.remove(start).map(|e| e.2)
                ),
            }
            for addr in 0..64 {
                let found = map.find(CodeAddr(addr)).map(|e| (e.start.0, e.size, *e.value));
                prop_assert_eq!(found, model.find(addr));
            }
        }
    }
}

#[test]
fn a_range_may_reach_the_end_of_the_address_space() {
    let mut map = CodeMap::new();
    map.insert(CodeAddr(u64::MAX - 1), 100, "last");
    assert_eq!(map.find(CodeAddr(u64::MAX)).map(|e| *e.value), Some("last"));
    assert!(map.find(CodeAddr(0)).is_none());
}
