//! A log for ShiViz: an event for the start and for each step, on the host that acts, with its vector clock.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use indexmap::IndexMap;
use value::Value;

use crate::witness::engine::call_text;
use crate::witness::verdict::{Arrow, Run, Sketch};

const PATTERN: &str = r"(?<host>\S*) (?<clock>{.*})\n(?<event>.*)\n(?<state>.*)";

/// The host of the start, and of a step that no node can be credited with.
const SYSTEM: &str = "system";

type Clock = BTreeMap<String, usize>;

#[derive(Default)]
struct Clocks<'a> {
    names: IndexMap<Option<&'a Value>, String>,
    latest: BTreeMap<String, Clock>,
    /// The messages on their way, oldest first, each with the clock of the event that sent it.
    pending: Vec<(&'a Arrow, Clock)>,
}

pub fn write(run: &Run, sketches: &[Sketch], out: &mut dyn Write) -> std::io::Result<()> {
    let ends = sketches.iter().flat_map(|sketch| &sketch.arrows).flat_map(|arrow| [&arrow.from, &arrow.to]);
    let mut nodes: BTreeSet<&Value> = ends.collect();
    let has_arrows = !nodes.is_empty();
    // A node that never sends or receives still acts.
    let kinds: Vec<_> = nodes.iter().map(|node| node.kind()).collect();
    let actors = sketches.iter().filter_map(|sketch| sketch.arguments.first());
    nodes.extend(actors.filter(|actor| actor.is_scalar() && (!has_arrows || kinds.contains(&actor.kind()))));

    let (variables, moments) = (run.plan.variant.variables(), &run.story.moments);
    let mut clocks = Clocks::default();
    write!(out, "{PATTERN}\n\n")?;
    for (number, (moment, sketch)) in moments.iter().zip(sketches).enumerate() {
        let before = number.checked_sub(1);
        let earlier = before.map_or(&[][..], |before| &sketches[before].arrows);
        let (sent, gone) = (lacking(&sketch.arrows, earlier), lacking(earlier, &sketch.arrows));
        let named: Vec<&Value> = sketch.arguments.iter().filter(|argument| nodes.contains(argument)).collect();
        let is_given = |arrow: &&Arrow| sketch.arguments.contains(&arrow.id);
        let received = earlier.iter().find(is_given).or(gone.first().copied()).map(|arrow| &arrow.to);
        let sender = sent.first().map(|arrow| &arrow.from);
        // Specs differ on whether the receiver is named first or second.
        let by_arrows = received.or(sender).filter(|node| named.is_empty() || named.contains(node));
        let host = by_arrows.or(named.first().copied()).filter(|_| before.is_some());
        let heard = if has_arrows {
            clocks.deliver(host, &gone, &sketch.arguments)
        } else {
            named.iter().filter_map(|other| clocks.of(other)).collect()
        };
        let (name, clock) = clocks.tick(host, heard);
        clocks.pending.extend(sent.into_iter().map(|arrow| (arrow, clock.clone())));

        let event = moment.taken.as_ref().map_or("Init".into(), |taken| call_text(&taken.action, &sketch.arguments));
        let values = variables.iter().zip(moment.state.values()).enumerate();
        let changed = values
            .filter(|(at, (_, value))| before.is_none_or(|before| moments[before].state.values()[*at] != **value));
        let changed: Vec<String> = changed.map(|(_, (name, value))| format!("{name} = {value}")).collect();
        let state = if changed.is_empty() { "unchanged".to_owned() } else { changed.join(r" /\ ") };
        let on_one_line =
            |text: &str| text.replace(|it: char| it.is_control() || matches!(it, '\u{2028}' | '\u{2029}'), " ");
        writeln!(out, "{name} {}\n{}\n{}", serde_json::json!(clock), on_one_line(&event), on_one_line(&state))?;
    }
    Ok(())
}

/// Those of `own` that `other` lacks. Equal messages count one by one.
fn lacking<'a>(own: &'a [Arrow], other: &[Arrow]) -> Vec<&'a Arrow> {
    let mut counts: BTreeMap<_, isize> = BTreeMap::new();
    other.iter().for_each(|arrow| *counts.entry((&arrow.id, &arrow.from, &arrow.to)).or_default() += 1);
    let is_new = |arrow: &&'a Arrow| {
        let count = counts.entry((&arrow.id, &arrow.from, &arrow.to)).or_default();
        *count -= 1;
        *count < 0
    };
    own.iter().filter(is_new).collect()
}

impl<'a> Clocks<'a> {
    fn of(&self, node: &Value) -> Option<Clock> {
        self.latest.get(self.names.iter().find(|(known, _)| **known == Some(node))?.1).cloned()
    }

    /// The clocks of the messages that the host takes: those that are gone, and one that stays but is an argument.
    fn deliver(&mut self, host: Option<&Value>, gone: &[&Arrow], arguments: &[Value]) -> Vec<Clock> {
        let is_for_host = |arrow: &Arrow| Some(&arrow.to) == host;
        let given = self.pending.iter().filter(|(arrow, _)| is_for_host(arrow) && arguments.contains(&arrow.id));
        let mut heard: Vec<Clock> = given.map(|(_, clock)| clock.clone()).take(1).collect();
        for arrow in gone {
            let position = self.pending.iter().position(|(known, _)| (&known.id, &known.to) == (&arrow.id, &arrow.to));
            let clock = position.map(|position| self.pending.remove(position).1);
            heard.extend(clock.filter(|_| is_for_host(arrow)));
        }
        heard
    }

    fn tick(&mut self, host: Option<&'a Value>, heard: Vec<Clock>) -> (String, Clock) {
        if !self.names.contains_key(&host) {
            let text =
                host.map_or(SYSTEM.to_owned(), |node| node.as_str().map_or_else(|| node.to_string(), Into::into));
            let mut name = text.replace(|it: char| !it.is_alphanumeric() && !"-.:".contains(it), "_");
            while name.is_empty() || self.latest.contains_key(&name) {
                name.push('_');
            }
            self.names.insert(host, name);
        }
        let name = &self.names[&host];
        let clock = self.latest.entry(name.clone()).or_default();
        for (other, count) in heard.into_iter().flatten() {
            clock.entry(other).and_modify(|known| *known = count.max(*known)).or_insert(count);
        }
        *clock.entry(name.clone()).or_default() += 1;
        (name.clone(), clock.clone())
    }
}
