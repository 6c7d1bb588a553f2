//! What the script has printed lately.

use std::collections::VecDeque;

use crate::error::shortened;
use crate::options::Message;

const MOST_LINES: usize = 500;
const LONGEST_LINE: usize = 400;

pub(super) struct Line {
    pub text: String,
    pub is_warning: bool,
    /// How many times in a row it was printed.
    pub count: u64,
}

#[derive(Default)]
pub(super) struct Console {
    pub lines: VecDeque<Line>,
}

impl Console {
    pub fn push(&mut self, message: &Message) {
        let (Message::Print(text) | Message::Warning(text)) = message;
        let is_warning = matches!(message, Message::Warning(_));
        for line in text.split('\n').take(MOST_LINES) {
            let text = shortened(line.trim_end(), LONGEST_LINE);
            match self.lines.back_mut() {
                Some(last) if last.text == text && last.is_warning == is_warning => last.count += 1,
                _ => self.lines.push_back(Line { text, is_warning, count: 1 }),
            }
            if self.lines.len() > MOST_LINES {
                self.lines.pop_front();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_a_bounded_tail_and_counts_repeats() {
        let mut console = Console::default();
        for number in 0..2 * MOST_LINES {
            console.push(&Message::Print(format!("{number} {}", "불".repeat(10_000))));
        }
        console.push(&Message::Print("again\nagain".into()));
        assert_eq!(console.lines.len(), MOST_LINES);
        assert!(console.lines.iter().all(|line| line.text.chars().count() <= LONGEST_LINE));
        assert_eq!(console.lines.back().map(|line| (&*line.text, line.count)), Some(("again", 2)));
    }
}
