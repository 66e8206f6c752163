//! Turns Intel's methods into code events. Its inlined methods come one by one, so each makes the
//! code that holds it be reported again.

use std::collections::{BTreeMap, HashMap};
use std::{iter, slice};

use jitscope::event::*;
use jitscope::listeners::vtune::{LineEnd, Method, MethodId};
use jitscope::{CodeMap, Dispatcher};

use crate::foreign::pointer;

#[derive(Default)]
pub(super) struct Methods {
    /// Each region, followed by what is inlined in it, with callers before callees.
    code: CodeMap<Vec<Region>>,
    /// A method can have several regions.
    starts: HashMap<MethodId, Vec<CodeAddr>>,
    /// Inlined methods that came before their callers.
    orphans: Vec<Region>,
}

struct Region {
    id: MethodId,
    parent: Option<MethodId>,
    name: String,
    file: String,
    start: CodeAddr,
    size: u32,
    lines: Vec<LineEnd>,
}

impl Methods {
    pub fn load(&mut self, method: &Method<'_>, dispatcher: &Dispatcher) {
        let region = Region::of(method);
        if method.parent.is_some() {
            self.orphans.push(region);
        } else {
            for replaced in self.code.insert(method.addr, method.size, vec![region]) {
                self.forget(&replaced[0]);
            }
            self.starts.entry(method.id).or_default().push(method.addr);
        }
        let Some(start) = self.code.find(method.addr).map(|entry| entry.start) else { return };
        let Some(regions) = self.code.get_mut(start) else { return };
        let before = regions.len();
        while let Some(index) = self.orphans.iter().position(|it| it.is_inlined_in(regions)) {
            regions.push(self.orphans.swap_remove(index));
        }
        if method.parent.is_none() || regions.len() > before {
            report(regions, dispatcher);
        }
    }

    /// The bytes at `address` have changed.
    pub fn update(&self, address: CodeAddr, dispatcher: &Dispatcher) {
        self.code.find(address).iter().for_each(|entry| report(entry.value, dispatcher));
    }

    pub fn unload(&mut self, id: MethodId, dispatcher: &Dispatcher) {
        for start in self.starts.remove(&id).unwrap_or_default() {
            self.code.remove(start);
            dispatcher.emit(|| CodeDelete::new(start));
        }
    }

    fn forget(&mut self, region: &Region) {
        let starts = self.starts.entry(region.id).or_default();
        starts.retain(|&start| start != region.start);
        if starts.is_empty() {
            self.starts.remove(&region.id);
        }
    }
}

fn report(regions: &[Region], dispatcher: &Dispatcher) {
    let [host, inlined @ ..] = regions else { return };
    let mut points: BTreeMap<_, _> = host.points(0).collect();
    let mut inlinings = Vec::new();
    for (index, region) in (0..).zip(inlined) {
        let start = (region.start.0 - host.start.0) as u32;
        let end = start.saturating_add(region.size);
        let at = |offset| points.range(..=offset).next_back().map(|(_, &point)| point);
        let (call, after) = (at(start).unwrap_or_default(), at(end).unwrap_or_default());
        inlinings.push(Inlining::new(region.function(), call));
        points.extract_if(start..end, |_, _| true).for_each(drop);
        points.insert(start, SourcePoint::new().inlining(index));
        let own = region.points(start).filter(|&(offset, _)| offset < end);
        points.extend(own.map(|(offset, point)| (offset, point.inlining(index))));
        points.insert(end, after);
    }
    points.split_off(&host.size);
    let positions: Vec<_> =
        points.into_iter().map(|(at, point)| Position::new(at, point)).collect();
    // SAFETY: the method is loaded, and VTune's collector would read it too.
    let bytes = unsafe { slice::from_raw_parts(pointer(host.start).cast(), host.size as usize) };
    dispatcher.emit(|| {
        Code::new(host.start, host.size, CodeTag::Function, Description::Function(host.function()))
            .source(SourceInfo::new().positions(&positions).inlinings(&inlinings))
            .bytes(bytes)
    });
}

impl Region {
    fn of(method: &Method<'_>) -> Self {
        let name = match method.class_name.filter(|class| !class.is_empty()) {
            Some(class) => format!("{class}.{}", method.name),
            None => method.name.into(),
        };
        let (file, lines) = (method.source_file.unwrap_or_default().into(), method.lines.into());
        let Method { id, parent, addr: start, size, .. } = *method;
        Self { id, parent, name, file, start, size, lines }
    }

    fn is_inlined_in(&self, regions: &[Self]) -> bool {
        let offset = |caller: &Self| self.start.0.wrapping_sub(caller.start.0);
        let holds = |caller: &Self| offset(caller) < caller.size.into();
        holds(&regions[0]) && regions.iter().any(|it| self.parent == Some(it.id) && holds(it))
    }

    /// Intel has no line for the function itself, so its lowest stands in.
    fn function(&self) -> Function<'_> {
        let line = self.lines.iter().map(|it| it.line).filter(|&line| line != 0).min();
        let function = Function::new(FunctionId(self.id.0.into()), &self.name);
        function.script(&self.file).line(line.unwrap_or(0))
    }

    /// Where each line starts, if the region starts at `base`.
    fn points(&self, base: u32) -> impl Iterator<Item = (u32, SourcePoint)> {
        let starts = iter::once(0).chain(self.lines.iter().map(|it| it.end));
        starts
            .zip(&self.lines)
            .map(move |(start, it)| (base.saturating_add(start), SourcePoint::at_line(it.line)))
    }
}
