//! A million usage rows for 1,000 customers, to invoices. The project's own benchmark does the
//! work and checks the invoices; this brings its figure into the same run as the peers'.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::figures::Figures;

pub async fn rows() -> Result<Figures> {
    let mut bench = Command::new(env!("CARGO"));
    bench.args(["bench", "--quiet", "--package", "metered-billing", "--bench", "import"]);
    let output = bench.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report = String::from_utf8(output.stdout)?;
    let number_before = |unit: &str| -> Result<f64> {
        let (before, _) =
            report.split_once(unit).with_context(|| format!("no {unit:?} in {report}"))?;
        Ok(before.rsplit(' ').next().unwrap_or_default().parse()?)
    };
    Ok(Figures {
        count: number_before(" rows to ")? as u64,
        per_second: number_before(" rows a second")?,
        memory_mib: number_before(" kB")? / 1024.0,
        ..Figures::default()
    })
}
