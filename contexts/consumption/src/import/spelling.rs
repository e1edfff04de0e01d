//! Fields as people write them: 1,234.5 and 1.234,5 and 13/01/2024.

use std::collections::BTreeSet;

use bailiwick::Rejection;

use super::options::{DecimalMark, Options};
use super::times;
use crate::usage::{Fields, Text, malformed, number, quoted};

/// Other marks between groups of digits.
const GAPS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];

/// Respells numbers and dates plainly, so that a file saved another way has the same rows.
pub struct Spelling<'a> {
    options: &'a Options,
    /// The fields that have had a decimal comma, and those that have had a value such as 1.234.
    with_commas: BTreeSet<Text>,
    with_doubtful_points: BTreeSet<Text>,
    first_doubt: Option<Rejection>,
    /// Whether a number such as 0.5 has shown that the point is the decimal mark.
    point_is_proven: bool,
}

/// What is known of the row that the fields are from.
#[derive(Clone, Copy)]
pub struct Origin {
    /// A number in JSON has one spelling, whatever the flags say.
    pub is_json: bool,
    /// Without an id, every field is part of the row's identity, so none may be ambiguous.
    /// With one, an ambiguous value is just text, and is refused only if a meter needs a number.
    pub has_id: bool,
}

impl<'a> Spelling<'a> {
    pub fn new(options: &'a Options) -> Self {
        let (with_commas, with_doubtful_points, first_doubt, point_is_proven) = Default::default();
        Self { options, with_commas, with_doubtful_points, first_doubt, point_is_proven }
    }

    /// The doubt about the first value such as 1.234, unless a value so far has settled it.
    pub fn unproven_point(&self) -> Option<&Rejection> {
        self.first_doubt.as_ref().filter(|_| !self.point_is_proven)
    }

    pub fn respell(&mut self, fields: &mut Fields, origin: Origin) -> Result<(), Rejection> {
        for (name, value) in fields.values_mut() {
            if is_digits(value) || (origin.is_json && number(value).is_some()) {
                continue;
            }
            let respelt = match self.number(name, value) {
                Ok(None) => times::respell(value, self.options.date_order),
                number => number,
            };
            match respelt {
                Ok(Some(plain)) => *value = plain,
                Err(ambiguous) if !origin.has_id => return Err(ambiguous),
                _ => {}
            }
            // 1.234 is a little over one, unless its column shows that the point groups thousands.
            if self.with_commas.contains(name) && self.with_doubtful_points.contains(name) {
                return Err(ask_for_mark(name, "has both decimal commas and values such as 1.234"));
            }
        }
        Ok(())
    }

    fn number(&mut self, field: &str, text: &str) -> Result<Option<Text>, Rejection> {
        Ok(match (self.options.decimal_mark, read(text, '.', ','), read(text, ',', '.')) {
            (Some(DecimalMark::Point), point, _) => point,
            (Some(DecimalMark::Comma), _, comma) => comma,
            (None, Some(point), Some(comma)) if point != comma => {
                let doubt = || {
                    ask_for_mark(field, &format!("is {text}, which could be {point} or {comma}"))
                };
                if text.contains(',') {
                    return Err(doubt());
                }
                self.first_doubt.get_or_insert_with(doubt);
                self.with_doubtful_points.insert(field.into());
                Some(point)
            }
            (None, None, Some(comma)) if text.contains(',') => {
                self.with_commas.insert(field.into());
                Some(comma)
            }
            (None, point, _) => {
                self.point_is_proven |= point.is_some() && text.contains('.');
                point
            }
        })
    }
}

fn ask_for_mark(field: &str, doubt: &str) -> Rejection {
    malformed(format!("the field {} {doubt}; give --decimal-mark point or comma", quoted(field)))
}

/// `text` with a point and no groups, if it is a number with these marks.
fn read(text: &str, decimal: char, group: char) -> Option<Text> {
    let unsigned = text.strip_prefix(['-', '\u{2212}']);
    let (sign, text) = unsigned.map_or(("", text), |unsigned| ("-", unsigned));
    let (text, exponent) = text.split_at(text.find(['e', 'E']).unwrap_or(text.len()));
    let (whole, fraction) = text.split_once(decimal).unzip();
    let mut groups = whole.unwrap_or(text).split(|mark| mark == group || GAPS.contains(&mark));
    let first = groups.next().filter(|first| is_digits(first))?;
    let may_group = first.len() <= 3 && !first.starts_with('0') && exponent.is_empty();
    let mut plain = Text::from(sign) + first;
    for group in groups {
        plain.push_str(Some(group).filter(|it| may_group && it.len() == 3 && is_digits(it))?);
    }
    if let Some(fraction) = fraction {
        plain = plain + "." + Some(fraction).filter(|it| is_digits(it))?;
    }
    let power = exponent.get(1..).map(|power| power.trim_start_matches(['+', '-']));
    power.is_none_or(is_digits).then(|| plain + exponent)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
