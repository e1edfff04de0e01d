use super::aggregate::Target;
use super::error::Result;
use super::reader::Reader;
use super::sender::Sender;
use super::view::View;

/// A context that takes commands and serves views, in this process or over HTTP.
/// Code written against it works with both.
pub trait Host {
    /// A sender of commands to aggregates of type `A`.
    fn sender<A: Target>(&self) -> Result<Sender<A>>;

    /// A reader of the view `V`.
    fn reader<V: View>(&self) -> Result<Reader<V>>;
}

/// What a handler, an effect or a process uses of its context: a [`Reader`], a [`Sender`], a
/// [`Publisher`](crate::Publisher), a tuple of them, or `()`.
///
/// Needs are met at start-up, so one that names something unregistered fails there.
pub trait Needs: Clone + Send + Sync + 'static {
    /// Takes what is needed from `host`.
    fn resolve(host: &impl Host) -> Result<Self>;
}

impl<A: Target> Needs for Sender<A> {
    fn resolve(host: &impl Host) -> Result<Self> {
        host.sender()
    }
}

impl<V: View> Needs for Reader<V> {
    fn resolve(host: &impl Host) -> Result<Self> {
        Ok(host.reader()?.latest())
    }
}

macro_rules! tuple_needs {
    ($($part:ident)*) => {
        impl<$($part: Needs),*> Needs for ($($part,)*) {
            fn resolve(_host: &impl Host) -> Result<Self> {
                Ok(($($part::resolve(_host)?,)*))
            }
        }
    };
}

tuple_needs!();
tuple_needs!(A B);
tuple_needs!(A B C);
tuple_needs!(A B C D);
tuple_needs!(A B C D E);
