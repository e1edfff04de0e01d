//! The effect that grants and revokes access keys.

use bailiwick::{Call, Commands, Failure, Reader};
use serde::{Deserialize, Serialize};

use super::Fabric;
use crate::views::accounts::AccountRow;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    AccessGranted {},
    AccessRevoked {},
}
crate::views::account_events!(Change);

pub async fn tell_fabric(
    fabric: impl Fabric,
    call: Call<Change, Reader<AccountRow>>,
) -> Result<Commands, Failure> {
    let (customer, granted) = (call.event.id(), call.event.data == Change::AccessGranted {});
    // After an outage, or with a new fabric, an old grant must not let a locked customer in.
    if call.needs.get(customer).await?.is_some_and(|account| account.access == granted) {
        fabric.set_access(customer, granted, &call.key).await?;
    }
    Ok(Commands::none())
}
