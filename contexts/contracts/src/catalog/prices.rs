//! What a meter costs.

use serde::{Deserialize, Serialize};

use super::Figure;

/// The price of one meter.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Charge {
    /// The meter's name.
    pub meter: String,
    /// How a quantity makes an amount. It gets every other key, and refuses unknown ones.
    #[serde(flatten)]
    pub model: Model,
    /// The least that a period costs.
    pub minimum: Option<Figure>,
    /// The most that a period costs.
    pub maximum: Option<Figure>,
}

/// How a quantity makes an amount.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "model", rename_all = "snake_case", deny_unknown_fields)]
#[allow(missing_docs)]
pub enum Model {
    /// Each unit beyond the free ones has one price.
    PerUnit {
        unit_price: Figure,
        #[serde(default)]
        free_units: Figure,
    },
    /// Each tier prices its own share, and adds its flat fee once it is reached.
    Graduated { tiers: Vec<Tier> },
    /// The tier that the total falls in prices all of it, and adds its flat fee.
    Volume { tiers: Vec<Tier> },
    /// Each package begun beyond the free units has one price.
    Package {
        package_size: Figure,
        package_price: Figure,
        #[serde(default)]
        free_units: Figure,
    },
    /// A share of the quantity, and a fee for each usage record.
    Percentage {
        percent: Figure,
        #[serde(default)]
        fee_per_event: Figure,
    },
}

/// A range of quantities and its prices.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tier {
    /// The greatest quantity in it. The last tier has none.
    pub up_to: Option<Figure>,
    /// The price of a unit.
    #[serde(default)]
    pub unit_price: Figure,
    /// The fee for reaching it.
    #[serde(default)]
    pub flat: Figure,
}

impl Charge {
    /// Succeeds if it gives every quantity one amount.
    pub fn check(&self) -> Result<(), &'static str> {
        if self.maximum.is_some() && self.minimum > self.maximum {
            return Err("`minimum` must not be more than `maximum`");
        }
        match &self.model {
            Model::Graduated { tiers } | Model::Volume { tiers } => check_tiers(tiers),
            Model::Package { package_size, .. } if package_size.is_zero() => {
                Err("`package_size` must be more than zero")
            }
            _ => Ok(()),
        }
    }
}

fn check_tiers(tiers: &[Tier]) -> Result<(), &'static str> {
    let (last, bounded) = tiers.split_last().ok_or("`tiers` must have at least one tier")?;
    if last.up_to.is_some() {
        Err("the last tier must have no `up_to`, so that every quantity has a price")
    } else if bounded.iter().any(|tier| tier.up_to.is_none()) {
        Err("every tier but the last must have an `up_to`")
    } else if !bounded.is_sorted_by(|lower, higher| lower.up_to < higher.up_to) {
        Err("each tier's `up_to` must be more than the one before")
    } else {
        Ok(())
    }
}
