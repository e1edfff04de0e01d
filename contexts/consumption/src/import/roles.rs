//! Turns a row's named values into a usage record.

use bailiwick::Rejection;

use super::options::{Options, Role};
use super::spelling::{Origin, Spelling};
use super::times;
use crate::intake::Entry;
use crate::usage::{Fields, Text, Usage, field_name, malformed, quoted};

/// Which headers have which role.
pub struct Roles<'a> {
    options: &'a Options,
    /// By [`Role`].
    headers: [Vec<Text>; 4],
    pub spelling: Spelling<'a>,
}

impl<'a> Roles<'a> {
    pub fn new(options: &'a Options) -> Self {
        let headers =
            [Role::Time, Role::Customer, Role::Type, Role::Id].map(|role| {
                match options.columns.iter().rfind(|(given, _)| *given == role) {
                    Some((_, header)) => {
                        Some(field_name(header)).filter(|it| !it.is_empty()).into_iter().collect()
                    }
                    None => role.headers().iter().copied().map(Text::from).collect(),
                }
            });
        Self { options, headers, spelling: Spelling::new(options) }
    }

    pub fn is_time(&self, header: &str) -> bool {
        self.headers[Role::Time as usize].contains(&field_name(header))
    }

    /// Checks that a table with these headers has every role that it needs.
    pub fn check(&self, headers: &[Text]) -> Result<(), Rejection> {
        let mut row = Fields::new(headers.iter().map(|header| (header, "-")))?;
        for role in [Role::Time, Role::Customer, Role::Type, Role::Id] {
            if self.take(role, &mut row)?.is_none() && self.needs_column(role) {
                return Err(self.missing(role));
            }
        }
        Ok(())
    }

    /// A row with no id gets an empty one.
    pub fn entry(&mut self, mut fields: Fields, is_json: bool) -> Result<Entry, Rejection> {
        let (time, doubt) = times::read(&self.value(Role::Time, &mut fields)?, self.options)?;
        let customer = self.value(Role::Customer, &mut fields)?;
        let kind = self.value(Role::Type, &mut fields)?;
        let id = self.take(Role::Id, &mut fields)?.unwrap_or_default();
        self.spelling.respell(&mut fields, Origin { is_json, has_id: !id.is_empty() })?;
        let source = self.options.source.as_deref().unwrap_or("import").into();
        Ok(Entry { customer, usage: Usage { source, id, time, doubt, kind, fields } })
    }

    pub fn missing(&self, role: Role) -> Rejection {
        let name = role.headers()[0];
        let headers = Vec::from_iter(self.headers[role as usize].iter().map(|it| quoted(it)));
        let under = format!(" under {}", headers.join(" or "));
        let under = if headers.is_empty() { "" } else { &under };
        let for_all = match role {
            Role::Customer | Role::Type => format!(", or give --{name} for the whole file"),
            Role::Time | Role::Id => String::new(),
        };
        malformed(format!(
            "there is no {name}{under}; name its column with --column {name}=HEADER{for_all}"
        ))
    }

    fn value(&self, role: Role, fields: &mut Fields) -> Result<Text, Rejection> {
        match (self.take(role, fields)?, self.for_whole_file(role)) {
            (Some(own), Some(given)) if own != given => {
                let (name, own, given) = (role.headers()[0], quoted(&own), quoted(given));
                Err(malformed(format!(
                    "the {name} is {own}, but --{name} is {given}; drop that flag, or ignore the \
                     column with --column {name}="
                )))
            }
            (own, given) => own.or(given.map(Text::from)).ok_or_else(|| self.missing(role)),
        }
    }

    fn take(&self, role: Role, fields: &mut Fields) -> Result<Option<Text>, Rejection> {
        let (name, headers) = (role.headers()[0], &self.headers[role as usize]);
        let mut found = headers.iter().filter_map(|header| fields.remove(header));
        match (found.next(), found.next()) {
            (_, Some(_)) => Err(malformed(format!(
                "both {} could be the {name}; choose with --column {name}=HEADER",
                headers.join(" and ")
            ))),
            (only, None) => Ok(only),
        }
    }

    fn needs_column(&self, role: Role) -> bool {
        let named = |(given, header): &(Role, String)| *given == role && !header.trim().is_empty();
        self.options.columns.iter().any(named)
            || (role != Role::Id && self.for_whole_file(role).is_none())
    }

    fn for_whole_file(&self, role: Role) -> Option<&str> {
        match role {
            Role::Customer => self.options.customer.as_deref(),
            Role::Type => self.options.kind.as_deref(),
            Role::Time | Role::Id => None,
        }
    }
}
