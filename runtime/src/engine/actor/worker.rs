use crate::model::error::Result;

/// The state and behaviour of one actor. After an error or a panic, its supervisor makes a new
/// worker, which finds the messages that were still in the mailbox.
pub trait Worker: Send + 'static {
    type Message: Send + 'static;
    /// Whether it lets other tasks run before it takes its messages. Tokio runs a woken task next,
    /// so otherwise many senders would each get a batch of their own.
    const GATHERS: bool = false;

    fn start(&mut self) -> impl Future<Output = Result> + Send {
        async { Ok(()) }
    }

    /// Runs once after `start`, and then at each notification, with the messages that have arrived.
    fn handle(&mut self, messages: Vec<Self::Message>) -> impl Future<Output = Result> + Send;

    /// Runs at a clean shutdown.
    fn stop(&mut self) -> impl Future<Output = Result> + Send {
        async { Ok(()) }
    }
}
