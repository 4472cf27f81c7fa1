//! The body of a resource, as its values before and after.

use std::collections::BTreeMap;

use compact_str::format_compact;

use super::header::ends_body;
use super::line::{Line, Lines, Sign};
use super::{heredoc, scalar};
use crate::plan::PlanError;
use crate::value::{AsJson, CUT, Data, MAX_DEPTH, Path, Step, Text, UNCHANGED, UNKNOWN, Value};

const FORCES: &str = "# forces replacement";
const MOST_PLACEHOLDERS: usize = 64;
/// Each `jsonencode` doubles the escapes of those inside it, so it counts as this many levels.
const DOCUMENT_LEVELS: usize = 16;

#[derive(Clone, Default)]
pub struct Sides {
    pub before: Value,
    pub after: Value,
}

impl Sides {
    fn both(value: Value) -> Self {
        Self { before: value.clone(), after: value }
    }

    fn texts(before: &str, after: &str) -> Self {
        Self { before: Value::string(before), after: Value::string(after) }
    }

    /// What stands for lines that are missing. The sides differ, since the lines may hold a change.
    fn cut() -> Self {
        Self::texts(CUT, "(cut from the text, and may differ)")
    }

    /// Terraform marks it as changed, so it may not come out the same, whatever is hidden.
    fn make_differ(&mut self) {
        if self.before == self.after && self.before.sensitive == self.after.sensitive {
            *self = match self.after.sensitive {
                true => Self { before: scalar::secret(scalar::OLD_SECRET), after: scalar::hidden_secret() },
                false => Self::texts("(not shown)", "(not shown, changed)"),
            };
        }
    }

    fn push(&mut self, element: Self) {
        for (list, value) in [(&mut self.before, element.before), (&mut self.after, element.after)] {
            if let (Data::List(elements), false) = (&mut list.data, value.is_absent()) {
                elements.push(value);
            }
        }
    }

    fn next_index(&self, sign: Sign) -> Step {
        Step::at(Some(if sign == Sign::Remove { &self.before } else { &self.after }.elements().len()))
    }
}

fn empty_lists() -> Sides {
    Sides::both(Data::List(Vec::new()).into())
}

pub struct Body<'l, 'a> {
    lines: &'l mut Lines<'a>,
    path: Vec<Step>,
    /// How many steps lead to the `jsonencode` that is being read.
    document_at: Option<usize>,
    depth: usize,
    placeholders: usize,
    /// It is the body of an object that is created or destroyed, and so has only one side.
    is_one_sided: bool,
    pub replace_paths: Vec<Path>,
}

/// The members of a block or a map, as they are read.
#[derive(Default)]
struct Members {
    attributes: BTreeMap<Text, Sides>,
    /// Each with whether any block of its name has a sign.
    blocks: BTreeMap<Text, (Sides, bool)>,
    /// A warning has said that the next attribute changes only in its sensitivity.
    is_only_marked: bool,
}

impl<'l, 'a> Body<'l, 'a> {
    pub fn new(lines: &'l mut Lines<'a>) -> Self {
        Self {
            lines,
            path: Vec::new(),
            document_at: None,
            depth: 0,
            placeholders: 0,
            is_one_sided: false,
            replace_paths: Vec::new(),
        }
    }

    /// Reads up to the brace that ends a resource.
    pub fn resource(&mut self, sign: Sign) -> Result<Sides, PlanError> {
        self.is_one_sided = sign != Sign::Change;
        Ok(self.members(sign, Data::Null)?.0)
    }

    /// Reads a line such as `~ name = "a" -> "b"`, and the lines that its value takes.
    pub fn output(&mut self, line: &Line<'a>) -> Result<Option<(Text, Sides)>, PlanError> {
        let Some((name, value)) = assignment(line.text).filter(|_| line.sign != Sign::None) else { return Ok(None) };
        self.lines.advance();
        let mut sides = self.change(line, value)?;
        self.apply_sign(&mut sides, line.sign, &Data::Null);
        Ok(Some((name, sides)))
    }

    /// `missing` is what stands on the side that lacks it.
    fn apply_sign(&self, sides: &mut Sides, sign: Sign, missing: &Data) {
        match sign {
            Sign::Add => sides.before = missing.clone().into(),
            Sign::Remove => {
                sides.after = missing.clone().into();
                if !self.is_one_sided {
                    scalar::set_hidden_apart(&mut sides.before);
                }
            }
            Sign::Change => sides.make_differ(),
            _ => {}
        }
    }

    /// The next line of a container, or else what follows its closer. That is `None` if it never closes.
    fn next_inside(&mut self, closer: char) -> Result<Line<'a>, Option<&'a str>> {
        let line = self.lines.peek_filled().filter(|line| !ends_body(line)).ok_or(None)?;
        // The closer of another kind of container belongs to one further out.
        if line.text.starts_with(['}', ']', ')']) && !line.text.starts_with(closer) && self.depth > 0 {
            return Err(None);
        }
        self.lines.advance();
        line.text.strip_prefix(closer).map_or(Ok(line), |rest| Err(Some(rest)))
    }

    /// `missing` is what a member is on a side that lacks it.
    fn members(&mut self, sign: Sign, missing: Data) -> Result<(Sides, &'a str), PlanError> {
        let mut members = Members::default();
        let rest = loop {
            let line = match self.next_inside('}') {
                Ok(line) => line,
                Err(rest) => break rest,
            };
            if line.text.starts_with('#') && !line.is_cut() {
                self.comment(line.text, sign, &mut members);
            } else if !self.member(&line, &missing, &mut members)? {
                members.attributes.insert(CUT.into(), Sides::cut());
            }
        };
        members.attributes.extend(rest.is_none().then(|| (CUT.into(), Sides::cut())));
        for (name, (mut blocks, has_sign)) in members.blocks {
            if has_sign && !matches!(sign, Sign::Add | Sign::Remove) {
                blocks.make_differ();
            }
            members.attributes.insert(name, blocks);
        }
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for (name, sides) in members.attributes {
            before.extend((!sides.before.is_absent()).then(|| (name.clone(), sides.before)));
            after.extend((!sides.after.is_absent()).then_some((name, sides.after)));
        }
        Ok((Sides { before: Data::Map(before).into(), after: Data::Map(after).into() }, rest.unwrap_or_default()))
    }

    fn comment(&mut self, text: &str, sign: Sign, members: &mut Members) {
        // What is hidden in a whole new or old object is only its blanks.
        if text.ends_with(" hidden)") && !matches!(sign, Sign::Add | Sign::Remove) {
            members.attributes.insert(UNCHANGED.into(), self.placeholder());
        } else if text.contains("this block is (or was) sensitive") {
            let mut sides = Sides::both(scalar::hidden_secret());
            self.apply_sign(&mut sides, sign, &Data::Null);
            members.attributes.insert("(contents)".into(), sides);
        }
        members.is_only_marked |= text.ends_with("The value is unchanged.");
    }

    /// Each is unique, so that no two elements look the same for what they both hide.
    fn placeholder(&mut self) -> Sides {
        self.placeholders += 1;
        Sides::both(Value::string(format_compact!("{UNCHANGED} {}", self.placeholders)))
    }

    /// Returns false if the line is no attribute and no block.
    fn member(&mut self, line: &Line<'a>, missing: &Data, members: &mut Members) -> Result<bool, PlanError> {
        if let Some((name, value)) = assignment(line.text) {
            self.path.push(Step::Key(name.clone()));
            let mut sides = self.change(line, value)?;
            self.path.pop();
            if std::mem::take(&mut members.is_only_marked) && sides.after.sensitive {
                sides.before.sensitive = false;
            }
            self.apply_sign(&mut sides, line.sign, missing);
            return Ok(members.attributes.insert(name, sides).is_none());
        }
        let Some((name, rest)) = line.text.split_once(' ').filter(|(name, _)| is_name(name)) else { return Ok(false) };
        let (label, rest) = scalar::quoted(rest).map_or((None, rest), |(label, rest)| (Some(label), rest));
        let rest = rest.trim_start();
        if !rest.starts_with('{') && !rest.starts_with(UNKNOWN) {
            return Ok(false);
        }
        let (blocks, has_sign) = members.blocks.entry(name.into()).or_insert_with(|| (empty_lists(), false));
        *has_sign |= line.sign != Sign::None;
        self.path.extend([Step::Key(name.into()), blocks.next_index(line.sign)]);
        self.note_forcing(rest);
        if rest.starts_with(UNKNOWN) {
            blocks.after = Data::Unknown.into();
        } else {
            blocks.push(self.block(line, label, rest)?);
        }
        self.path.truncate(self.path.len() - 2);
        Ok(true)
    }

    fn block(&mut self, line: &Line<'a>, label: Option<Text>, opener: &str) -> Result<Sides, PlanError> {
        let (mut sides, rest) = match opener.strip_prefix("{}") {
            Some(_) => (Sides::both(Data::Map(Vec::new()).into()), ""),
            None => self.deeper(|body| body.members(line.sign, Data::Null))?,
        };
        if rest.contains(UNKNOWN) {
            sides.after = Data::Unknown.into();
        }
        if let Some(label) = label {
            let labelled = |value| Data::Map(vec![(label.clone(), value)]).into();
            sides = Sides { before: labelled(sides.before), after: labelled(sides.after) };
        }
        self.apply_sign(&mut sides, line.sign, &Data::Absent);
        Ok(sides)
    }

    fn deeper<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, PlanError>) -> Result<T, PlanError> {
        if self.depth >= MAX_DEPTH {
            return Err(PlanError::TooDeep);
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn note_forcing(&mut self, rest: &str) {
        if rest.ends_with(FORCES) {
            self.replace_paths.push(Path(self.path[..self.document_at.unwrap_or(self.path.len())].to_vec()));
        }
    }

    /// A value, or an old and a new one with an arrow between them.
    fn change(&mut self, line: &Line<'a>, text: &'a str) -> Result<Sides, PlanError> {
        let (mut sides, mut rest) = self.value(line, text)?;
        if let Some(text) = rest.trim_start().strip_prefix("->") {
            let (new, after_it) = self.value(line, text.trim_start())?;
            (sides.after, rest) = (new.after, after_it);
        }
        self.note_forcing(rest);
        Ok(sides)
    }

    /// The value that starts here, and what follows it on its last line.
    fn value(&mut self, line: &Line<'a>, text: &'a str) -> Result<(Sides, &'a str), PlanError> {
        let (opener, comment) = text.split_at(text.find(" #").unwrap_or(text.len()));
        if !matches!(opener.trim_end(), "{" | "[" | "jsonencode(" | "<<-EOT" | "<<~EOT" | "<<EOT") {
            return Ok(scalar::parse(text).map_or((Sides::cut(), ""), |(value, rest)| (Sides::both(value), rest)));
        }
        self.note_forcing(&comment.replace("# whitespace changes force replacement", FORCES));
        self.deeper(|body| match opener.trim_end() {
            "{" => body.members(line.sign, Data::Absent),
            "[" => body.elements(']'),
            "jsonencode(" => body.document(comment.contains("whitespace changes")),
            _ => {
                let heredoc = heredoc::read(body.lines, line);
                Ok((Sides::texts(&heredoc.before, &heredoc.after), heredoc.rest))
            }
        })
    }

    fn elements(&mut self, closer: char) -> Result<(Sides, &'a str), PlanError> {
        let mut list = empty_lists();
        loop {
            let line = match self.next_inside(closer) {
                Ok(line) => line,
                Err(rest) => {
                    list.push(if rest.is_none() { Sides::cut() } else { Sides::default() });
                    return Ok((list, rest.unwrap_or_default()));
                }
            };
            if line.is_cut() {
                list.push(Sides::cut());
            } else if !line.text.starts_with('#') {
                self.path.push(list.next_index(line.sign));
                let mut element = self.change(&line, line.text)?;
                self.path.pop();
                self.apply_sign(&mut element, line.sign, &Data::Absent);
                list.push(element);
            } else if line.text.ends_with(" hidden)") {
                // One for each, so that those that follow keep their places.
                let count = line
                    .text
                    .trim_start_matches(['#', ' ', '('])
                    .split(' ')
                    .next()
                    .and_then(|digits| digits.parse().ok());
                for _ in 0..count.unwrap_or(1).clamp(1, MOST_PLACEHOLDERS) {
                    list.push(self.placeholder());
                }
            }
        }
    }

    /// The JSON text that `jsonencode(…)` stands for.
    fn document(&mut self, only_layout_differs: bool) -> Result<(Sides, &'a str), PlanError> {
        let outer = self.document_at;
        self.document_at = outer.or(Some(self.path.len()));
        self.depth += DOCUMENT_LEVELS;
        let (inner, rest) = self.elements(')')?;
        self.depth -= DOCUMENT_LEVELS;
        self.document_at = outer;
        let encode = |side: &Value| {
            let document = match side.elements() {
                [only] => only,
                // The document holds a cut itself, so the one that took its parenthesis adds nothing.
                [only, _] if !only.get(CUT).is_absent() => only,
                _ => side,
            };
            serde_json::to_string(&AsJson(document)).expect("its keys are strings")
        };
        let before = encode(&inner.before) + if only_layout_differs { " " } else { "" };
        Ok((Sides::texts(&before, &encode(&inner.after)), rest))
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
}

/// The name and the value of `name = value`.
fn assignment(text: &str) -> Option<(Text, &str)> {
    let (name, rest) = match scalar::quoted(text) {
        Some(quoted) => quoted,
        // Terraform 0.12 quotes no key of a JSON document.
        None => {
            let (name, rest) = text.split_at(text.find(" =")?);
            (Some(name.trim_end()).filter(|name| !name.contains(['"', '{', '#']))?.into(), rest)
        }
    };
    Some((name, rest.trim_start().strip_prefix('=')?.trim_start()))
}
