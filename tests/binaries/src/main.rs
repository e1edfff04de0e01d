//! The bank, and an effect that can be made to fail: it files a receipt for each withdrawal in
//! the folder that the setting `receipts` names.

use std::path::PathBuf;

use bailiwick::cli::App;
use bailiwick::{Call, Commands, Failure};
use bank::account::AccountEvent;

async fn file_receipt(folder: PathBuf, call: Call<AccountEvent>) -> Result<Commands, Failure> {
    if let AccountEvent::Withdrawn { amount } = call.event.data {
        std::fs::write(folder.join(call.key), amount.to_string())?;
    }
    Ok(Commands::none())
}

fn main() -> std::process::ExitCode {
    let app = App::new("bank", |config| {
        Ok(match config.get::<PathBuf>("receipts")? {
            Some(folder) => bank::context().effect("file-receipt", folder, file_receipt),
            None => bank::context(),
        })
    });
    app.run()
}
