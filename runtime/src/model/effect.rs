use super::envelope::Envelope;

/// What an effect is called with.
///
/// An effect runs at least once for each event: again after a failure, a time-out, or a crash
/// before its answer was logged. Give `key` to the outside service, so that it can tell.
#[non_exhaustive]
pub struct Call<E, N = ()> {
    /// The event to act on.
    pub event: Envelope<E>,
    /// An idempotency key: the same on every attempt at this event by this effect, and no other.
    pub key: String,
    /// The effect's [`Needs`](crate::Needs).
    pub needs: N,
}
