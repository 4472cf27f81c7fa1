//! The lines of one stream to its plans: where each starts and ends, and whether it is whole.

use std::borrow::Cow;

use super::body::Body;
use super::header::{Header, Opener, Topic, Totals};
use super::line::{Line, Lines, Sign};
use super::transcript::{Entry, Transcript};
use crate::plan::{PlanError, log};

const OPENS_ACTIONS: [&str; 2] = ["will perform the following actions", "planned the following actions"];
const SHOWS_A_START: [&str; 4] = [
    ": Refreshing state...",
    "Objects have changed outside of",
    "actions are indicated with",
    "execution plan has been generated",
];
/// These come before the refresh, so a plan that is still open belongs to a run that died.
const STARTS_A_RUN: [&str; 2] = ["Initializing the backend...", "Acquiring state lock."];
const REPORTS_ERROR: [&str; 2] = ["but then encountered a problem", "Planning failed."];
const REFRESHES_ONLY: &str = "This is a refresh-only plan";
/// These stand in place of the `Plan:` line.
const CLOSES_WITHOUT_ACTIONS: [&str; 5] = [
    "No changes. Your infrastructure",
    "No changes. Infrastructure is up-to-date",
    "No changes. No objects need",
    REFRESHES_ONLY,
    "This plan does nothing.",
];

pub fn plans(lines: &[Cow<'_, str>]) -> Vec<Result<Transcript, PlanError>> {
    let mut reader = Reader {
        lines: Lines::new(lines),
        plans: Vec::new(),
        open: None,
        stray_totals: Vec::new(),
        has_error: false,
        has_loose_lines: false,
        takes_outputs: false,
    };
    while let Some(line) = reader.lines.peek_filled() {
        if let Err(error) = reader.read(&line) {
            return vec![Err(error)];
        }
    }
    reader.finish()
}

struct Reader<'a> {
    lines: Lines<'a>,
    plans: Vec<Transcript>,
    /// The plan that has started, and has not been summed up.
    open: Option<Transcript>,
    /// `Plan:` lines with no resource before them. Bots repeat that line above or below a plan.
    stray_totals: Vec<Totals>,
    /// An error came before any plan.
    has_error: bool,
    /// Since the last plan, there were lines of a body without its header.
    has_loose_lines: bool,
    /// The last plan ended with a line that its outputs may follow.
    takes_outputs: bool,
}

impl<'a> Reader<'a> {
    fn read(&mut self, line: &Line<'a>) -> Result<(), PlanError> {
        // Such a line holds a key and an id, which may hold anything.
        if [": Reading...", ": Read complete after ", ": Preparing import..."]
            .iter()
            .any(|words| line.text.contains(words))
        {
            self.lines.advance();
            self.start_plan();
            return Ok(());
        }
        if let Some(header) = self.header_in(line) {
            return self.resource(header);
        }
        if Opener::parse(line).is_some_and(|opener| opener.sign != Sign::None || opener.address.starts_with("action."))
            && self.opens_change(line)
        {
            return self.resource(Header::default());
        }
        self.lines.advance();
        if line.text.ends_with("Changes to Outputs:") {
            return self.outputs();
        }
        self.sentence(line.whole);
        Ok(())
    }

    /// A diff of the configuration has such lines too, but has them in the first column.
    fn opens_change(&self, line: &Line<'_>) -> bool {
        self.open.is_some() || self.plans.is_empty() || line.column > "- ".len()
    }

    /// Takes the line if it is a header. Text before the header is a prefix that the body has too.
    fn header_in(&mut self, line: &Line<'a>) -> Option<Header> {
        let at = line.text.find("# ")?;
        let header = Header::parse(&line.text[at..]).filter(|header| header.is_known || at == 0)?;
        self.lines.advance();
        let has_prefix = line.text[..at].contains(|c: char| !" `*#".contains(c));
        self.lines.margin = if has_prefix { (line.column + at).saturating_sub("  ".len()) } else { 0 };
        Some(header)
    }

    fn resource(&mut self, mut header: Header) -> Result<(), PlanError> {
        let is_note = |line: &Line<'_>| {
            line.text.starts_with("# (") || line.text.starts_with("# Warning:") || line.text.starts_with("# Actions ")
        };
        while let Some(line) = self.lines.peek_filled().filter(is_note) {
            header.add_comment(line.text);
            self.lines.advance();
        }
        let opener = self.lines.peek_filled().and_then(|line| Opener::parse(&line));
        if let Some(opener) = &opener {
            header.add_opener(opener);
            self.lines.advance();
        } else if !header.is_known {
            return Ok(());
        }
        let sign = match header.actions {
            ["create" | "read"] => Sign::Add,
            ["delete"] => Sign::Remove,
            _ => Sign::Change,
        };
        let has_attribute =
            self.lines.peek_filled().is_some_and(|line| line.sign != Sign::None && line.text.contains(" = "));
        let mut body = Body::new(&mut self.lines);
        let has_body = opener.map_or(has_attribute, |opener| !opener.is_closed);
        let sides = if has_body { body.resource(sign)? } else { Default::default() };
        let entry = Entry { header, sides, replace_paths: body.replace_paths };
        self.lines.margin = 0;
        // Outside changes come first in a plan, so after an action they are those of the next.
        if entry.header.topic == Topic::Drift {
            self.end_unsummed_plan();
        }
        self.open.get_or_insert_default().entries.push(entry);
        Ok(())
    }

    /// Outputs follow the `Plan:` line of their plan, if it has one.
    fn outputs(&mut self) -> Result<(), PlanError> {
        let mut outputs = Vec::new();
        while let Some(line) = self.lines.peek_filled() {
            match Body::new(&mut self.lines).output(&line)? {
                Some(output) => outputs.push(output),
                None if line.text.starts_with("# ") && Header::parse(line.text).is_none() => self.lines.advance(),
                None => break,
            }
        }
        match self.plans.last_mut().filter(|_| self.open.is_none() && std::mem::take(&mut self.takes_outputs)) {
            Some(plan) => plan.outputs = outputs,
            None => self.open.get_or_insert_default().outputs.extend(outputs),
        }
        Ok(())
    }

    fn sentence(&mut self, line: &str) {
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| line.contains(phrase));
        if says(&OPENS_ACTIONS) || says(&SHOWS_A_START) {
            self.start_plan();
        }
        // People quote these sentences, but not at the start of a line.
        let start = line.trim_start_matches(|c: char| !c.is_alphabetic() && c != '"' && c != '\'');
        let starts = |phrases: &[&str]| phrases.iter().any(|phrase| start.starts_with(phrase));
        self.has_loose_lines |= line.trim_start().starts_with(['-', '~', '+'])
            && says(&[" -> null", "# forces replacement", " -> (known after apply)"]);
        if let Some(totals) = Totals::in_line(&line.replace('*', "")) {
            if self.open.is_some() || self.has_loose_lines {
                self.close(Some(totals));
                self.takes_outputs = true;
            } else {
                self.stray_totals.push(totals);
            }
        } else if starts(&CLOSES_WITHOUT_ACTIONS)
            || (self.open.is_some() && starts(&["You can apply this plan to save these new output"]))
        {
            self.end_unsummed_plan();
            self.close(Some(Totals::default()));
            self.takes_outputs = starts(&[REFRESHES_ONLY]);
        } else if self.open.is_some() && starts(&STARTS_A_RUN) {
            self.close(None);
        } else if says(&REPORTS_ERROR) {
            self.open.get_or_insert_default().has_errored = true;
        } else if log::reports_error(line) {
            match self.open.as_mut().or(self.plans.last_mut()) {
                Some(plan) => plan.has_errored = true,
                None => self.has_error = true,
            }
        } else if let Some(plan) = self.open.as_mut().or(self.plans.last_mut()) {
            plan.is_targeted |= line.contains("Warning: Resource targeting is in effect");
            plan.failed_checks += usize::from(line.contains("Warning: Check block assertion failed"));
        }
    }

    fn start_plan(&mut self) {
        self.end_unsummed_plan();
        self.open.get_or_insert_default();
    }

    /// A plan with actions that another plan follows has lost its `Plan:` line.
    fn end_unsummed_plan(&mut self) {
        if self.open.as_ref().is_some_and(|plan| plan.counted() != Totals::default()) {
            self.close(None);
        }
    }

    fn close(&mut self, totals: Option<Totals>) {
        let mut plan = self.open.take().unwrap_or_default();
        plan.stated = totals;
        (self.has_loose_lines, self.takes_outputs) = (false, false);
        plan.has_errored |= std::mem::take(&mut self.has_error);
        self.plans.push(plan);
    }

    fn finish(mut self) -> Vec<Result<Transcript, PlanError>> {
        if self.open.is_some() || (self.has_loose_lines && !self.plans.is_empty()) {
            self.close(None);
        }
        let mut stated: foldhash::HashSet<Totals> =
            self.plans.iter().map(|plan| plan.stated.unwrap_or_else(|| plan.counted())).collect();
        for totals in std::mem::take(&mut self.stray_totals) {
            if stated.insert(totals) {
                self.close(Some(totals));
            }
        }
        let error = self.has_error.then_some(Err(PlanError::ErrorInText));
        self.plans.into_iter().map(Ok).chain(error).collect()
    }
}
