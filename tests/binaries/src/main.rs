//! The bank, and an effect that can be made to fail: it files a receipt for each withdrawal in
//! the folder that the setting `receipts` names. With `nats_url` it relays its events.

use std::path::PathBuf;

use bailiwick::cli::App;
use bailiwick::{Call, Commands, Failure, Relay};
use bank::account::AccountEvent;

async fn file_receipt(folder: PathBuf, call: Call<AccountEvent>) -> Result<Commands, Failure> {
    if let AccountEvent::Withdrawn { amount } = call.event.data {
        std::fs::write(folder.join(call.key), amount.to_string())?;
    }
    Ok(Commands::none())
}

fn main() -> std::process::ExitCode {
    let app = App::new("bank", |config| {
        let mut context = bank::context();
        if let Some(folder) = config.get::<PathBuf>("receipts")? {
            context = context.effect("file-receipt", folder, file_receipt);
        }
        if let Some(url) = config.get::<String>("nats_url")? {
            context = context.relay(Relay::nats("news", &url).events::<AccountEvent>());
        }
        Ok(context)
    });
    app.run()
}
