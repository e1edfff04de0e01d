//! libpq's service file and password file.

use std::path::{Path, PathBuf};

use super::parameters::{Parsed, variable};
use crate::store::files::is_shared;

/// The file `name` in the home folder, if it is there.
pub(super) fn at_home(name: &str) -> Option<PathBuf> {
    std::env::home_dir().map(|home| home.join(name)).filter(|file| file.exists())
}

/// The parameters in the section `name` of the first service file that has one.
pub(super) fn service(name: &str) -> Parsed<Vec<(String, String)>> {
    let own = variable("PGSERVICEFILE").map(PathBuf::from).or_else(|| at_home(".pg_service.conf"));
    let shared = variable("PGSYSCONFDIR").map(|folder| Path::new(&folder).join("pg_service.conf"));
    let heading = format!("[{name}]");
    for file in own.into_iter().chain(shared.filter(|file| file.exists())) {
        let shown = file.display();
        let text = std::fs::read_to_string(&file).map_err(|error| format!("{shown}: {error}"))?;
        let mut lines =
            text.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with('#'));
        if lines.any(|line| line == heading) {
            let pair = |line: &str| line.split_once('=').map(|it| (it.0.into(), it.1.into()));
            let pairs: Option<_> =
                lines.take_while(|line| !line.starts_with('[')).map(pair).collect();
            return pairs
                .ok_or_else(|| format!("a line of {heading} in {shown} is not NAME=VALUE"));
        }
    }
    Err(format!("no service file has the service `{name}`"))
}

/// The password on the first line of `file` that matches a host, a port, a database and a user.
pub(super) fn password(file: &Path, wanted: [&str; 4]) -> Option<String> {
    if is_shared(file, false).ok()? {
        tracing::warn!("{} is ignored, because others may read it; `chmod 600` it", file.display());
        return None;
    }
    let text = std::fs::read_to_string(file).ok()?;
    text.lines().filter(|line| !line.starts_with('#')).map(fields).find_map(|fields| {
        let matches =
            fields.iter().zip(wanted).all(|(field, wanted)| field == "*" || field == wanted);
        fields.into_iter().nth(wanted.len()).filter(|_| matches)
    })
}

/// Splits a line at each `:` that no backslash escapes.
fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut characters) = (Vec::new(), String::new(), line.chars());
    while let Some(character) = characters.next() {
        match character {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(characters.next().unwrap_or('\\')),
            other => field.push(other),
        }
    }
    fields.push(field);
    fields
}
