use super::Text;
use super::claim::Claim;
use super::error::Result;
use super::other::Involved;
use super::recorded::Recorded;

/// What an [imported](crate::Context::on_import) event stands for, besides itself.
#[derive(Default)]
pub struct Imported {
    pub(crate) claims: Vec<Claim>,
    /// The ids of unique values, each with what becomes of it.
    pub(crate) values: Vec<(Text, Holding)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Holding {
    Reserve,
    Release,
    Replace,
}

impl Imported {
    /// Takes `claim` for the event's aggregate, as [`Decision::claim`](crate::Decision::claim) would have.
    pub fn claim(&mut self, claim: Claim) {
        self.claims.push(claim);
    }

    /// Reserves a unique value for the event's aggregate. If another has it, the import is refused.
    /// An empty value, as an erasure may leave, reserves nothing.
    pub fn reserve(&mut self, kind: &str, value: &str) {
        self.hold(kind, value, Holding::Reserve);
    }

    /// As [`reserve`](Self::reserve), and frees the value of this `kind` that the last such call gave
    /// the aggregate.
    pub fn replace(&mut self, kind: &str, value: &str) {
        self.hold(kind, value, Holding::Replace);
    }

    /// Frees a unique value, if the event's aggregate has it.
    pub fn release(&mut self, kind: &str, value: &str) {
        self.hold(kind, value, Holding::Release);
    }

    fn hold(&mut self, kind: &str, value: &str, holding: Holding) {
        self.values
            .extend((!value.is_empty()).then(|| (Involved::unique(kind, value).id, holding)));
    }
}

pub(crate) type Derive = Box<dyn Fn(&Recorded, &mut Imported) -> Result + Send + Sync>;
