//! TLC's `-tool` output: numbered messages between markers, and plain lines outside them.

/// The numbers of the messages that we read.
pub mod code {
    pub const GENERAL: i32 = 1000;
    pub const OUT_OF_MEMORY: [i32; 3] = [1001, 1002, 1003];
    pub const STACK_OVERFLOW: i32 = 1005;
    pub const BAD_FLAG: i32 = 1102;
    pub const ERROR_POSITIONS: i32 = 2103;
    pub const ASSUMPTION_FALSE: i32 = 2104;
    pub const INVARIANT_VIOLATED_INITIALLY: i32 = 2107;
    pub const PROPERTY_VIOLATED_INITIALLY: i32 = 2108;
    pub const INVARIANT_VIOLATED: i32 = 2110;
    pub const ACTION_PROPERTY_VIOLATED: i32 = 2112;
    pub const DEADLOCK: i32 = 2114;
    pub const TEMPORAL_PROPERTY_VIOLATED: i32 = 2116;
    pub const TRACE_START: i32 = 2121;
    pub const BACK_TO_STATE: i32 = 2122;
    pub const FINGERPRINT_FAILED: i32 = 2147;
    pub const FINISHED: i32 = 2186;
    pub const NO_ERROR_FOUND: i32 = 2193;
    pub const TOTALS: i32 = 2199;
    pub const PROGRESS: i32 = 2200;
    pub const SIMULATION_PROGRESS: i32 = 2209;
    pub const SIMULATION_TOTALS: i32 = 2210;
    pub const TRACE_STATE: i32 = 2217;
    pub const STUTTERING: i32 = 2218;
    pub const SANY_END: i32 = 2219;
    pub const LASSO_START: i32 = 2264;
    pub const POSTCONDITION_FALSE: i32 = 2404;
    pub const SANY_FAILED: i32 = 3002;
}

const START: &str = "@!@!@STARTMSG ";
const END: &str = "@!@!@ENDMSG ";
const CLOSE: &str = " @!@!@";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// Class 0 informs, 1 and 2 are errors, 3 warns and 4 is a state. A nested message is part of `text`.
    Message { code: i32, class: u8, text: String },
    /// A line from SANY, `Print` or Java.
    Printed(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub generated: u64,
    pub distinct: u64,
    pub queued: u64,
    /// Given by progress reports only.
    pub depth: Option<u64>,
}

impl Event {
    /// What a search's progress report or totals say.
    pub fn counts(&self) -> Option<Counts> {
        let Self::Message { code: code::TOTALS | code::PROGRESS, text, .. } = self else { return None };
        let before = |words: &str| text.split_once(words)?.0.rsplit(' ').next()?.replace(',', "").parse().ok();
        Some(Counts {
            generated: before(" states generated")?,
            distinct: before(" distinct states found")?,
            queued: before(" states left on queue")?,
            depth: text.strip_prefix("Progress(").and_then(|rest| rest.split_once(')')?.0.parse().ok()),
        })
    }
}

/// Turns lines into events.
#[derive(Default)]
pub struct Frames {
    open: usize,
    code: i32,
    class: u8,
    text: String,
}

impl Frames {
    pub fn push(&mut self, line: &str) -> Option<Event> {
        // A marker ends its line. So one inside a printed string, which ends in a quote, is just text.
        let marker = |kind: &str| line.strip_suffix(CLOSE)?.rsplit_once(kind);
        let start = marker(START).and_then(|(before, numbers)| {
            let (code, class) = numbers.split_once(':')?;
            Some((before, code.parse().ok()?, class.parse().ok()?))
        });
        if let Some((before, code, class)) = start {
            self.open += 1;
            if self.open == 1 {
                (self.code, self.class) = (code, class);
                return (!before.is_empty()).then(|| Event::Printed(before.into()));
            }
            if self.code == code::GENERAL {
                self.code = code;
            }
            self.text += before;
            None
        } else if self.open == 0 {
            Some(Event::Printed(line.into()))
        } else if let Some((before, number)) = marker(END).map(|(before, rest)| (before, rest.parse::<i32>()))
            && number.is_ok()
        {
            self.text += before;
            if self.open == 1 {
                return self.finish();
            }
            self.open -= 1;
            None
        } else {
            self.text.extend([line, "\n"]);
            None
        }
    }

    /// The message that the output broke off in, if any.
    pub fn finish(&mut self) -> Option<Event> {
        let Self { open, code, class, text } = std::mem::take(self);
        (open > 0).then(|| Event::Message { code, class, text: text.trim_end().into() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn events(text: &str) -> Vec<Event> {
        let mut frames = Frames::default();
        text.lines().filter_map(|line| frames.push(line)).collect()
    }

    #[test]
    fn a_nested_message_gives_the_cause_of_a_general_one() {
        let text = "@!@!@STARTMSG 1000:1 @!@!@\nbecause @!@!@STARTMSG 2178:1 @!@!@\nOverflow\n\
                    @!@!@ENDMSG 2178 @!@!@\n@!@!@ENDMSG 1000 @!@!@\nafter";
        let message = Event::Message { code: 2178, class: 1, text: "because Overflow".into() };
        assert_eq!(events(text), [message, Event::Printed("after".into())]);
    }

    #[test]
    fn a_printed_string_cannot_forge_a_message() {
        let line = "\"@!@!@STARTMSG 2110:1 @!@!@\"";
        assert_eq!(events(line), [Event::Printed(line.into())]);
    }

    #[test]
    fn progress_is_read_with_its_thousands() {
        let text = "Progress(7) at 2026-01-01 10:00:00: 12,345 states generated (81 s/min), \
                    1,003 distinct states found (81 ds/min), 9 states left on queue.";
        let counts = Event::Message { code: code::PROGRESS, class: 0, text: text.into() }.counts();
        assert_eq!(counts, Some(Counts { generated: 12_345, distinct: 1003, queued: 9, depth: Some(7) }));
    }
}
