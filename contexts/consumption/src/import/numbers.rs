//! Numbers as people write them: 1,234.5 and 1.234,5 and 1 234,5.

use std::collections::BTreeSet;

use bailiwick::Rejection;

use super::options::DecimalMark;
use crate::usage::{Fields, Text, malformed, quoted};

/// Other marks between groups of digits.
const GAPS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];

/// Respells numbers plainly. It leaves what is ambiguous as it is, to be refused if a meter reads
/// it as a number: in any other column it is just text.
pub struct Numbers {
    mark: Option<DecimalMark>,
    /// The fields that have had a decimal comma, and those that have had a value such as 1.234.
    with_commas: BTreeSet<Text>,
    with_doubtful_points: BTreeSet<Text>,
}

impl Numbers {
    pub fn new(mark: Option<DecimalMark>) -> Self {
        Self { mark, with_commas: BTreeSet::new(), with_doubtful_points: BTreeSet::new() }
    }

    pub fn respell(&mut self, fields: &mut Fields) -> Result<(), Rejection> {
        for (name, value) in fields.values_mut() {
            if value.bytes().all(|byte| byte.is_ascii_digit()) {
                continue;
            }
            let (point, comma) = (read(value, '.', ','), read(value, ',', '.'));
            let plain = match (self.mark, point, comma) {
                (Some(DecimalMark::Point), point, _) => point,
                (Some(DecimalMark::Comma), _, comma) => comma,
                (None, Some(point), Some(comma)) if point != comma => {
                    if value.contains('.') {
                        self.with_doubtful_points.insert(name.into());
                        self.check_consistent(name)?;
                    }
                    None
                }
                (None, None, Some(comma)) if value.contains(',') => {
                    self.with_commas.insert(name.into());
                    self.check_consistent(name)?;
                    Some(comma)
                }
                (None, point, _) => point,
            };
            if let Some(plain) = plain {
                *value = plain;
            }
        }
        Ok(())
    }

    /// 1.234 is a little over one, unless its column shows that the point groups thousands.
    fn check_consistent(&self, field: &str) -> Result<(), Rejection> {
        if self.with_commas.contains(field) && self.with_doubtful_points.contains(field) {
            return Err(malformed(format!(
                "the field {} has both decimal commas and values such as 1.234; \
                 give --decimal-mark comma or point",
                quoted(field)
            )));
        }
        Ok(())
    }
}

/// `text` with a point and no groups, if it is a number with these marks.
fn read(text: &str, decimal: char, group: char) -> Option<Text> {
    let unsigned = text.strip_prefix(['-', '\u{2212}']);
    let (sign, text) = unsigned.map_or(("", text), |unsigned| ("-", unsigned));
    let (text, exponent) = text.split_at(text.find(['e', 'E']).unwrap_or(text.len()));
    let (whole, fraction) = text.split_once(decimal).unzip();
    let digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = whole.unwrap_or(text).split(|mark| mark == group || GAPS.contains(&mark));
    let first = groups.next().filter(|first| digits(first))?;
    let may_group = first.len() <= 3 && !first.starts_with('0') && exponent.is_empty();
    let mut plain = Text::from(sign) + first;
    for group in groups {
        plain.push_str(Some(group).filter(|it| may_group && it.len() == 3 && digits(it))?);
    }
    if let Some(fraction) = fraction {
        plain = plain + "." + Some(fraction).filter(|it| digits(it))?;
    }
    let power = exponent.get(1..).map(|power| power.trim_start_matches(['+', '-']));
    power.is_none_or(digits).then(|| plain + exponent)
}
