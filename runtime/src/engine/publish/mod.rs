//! What a context serves to other contexts and to its replicas.

mod causes;
mod feed;
mod followers;
mod replacements;
mod tail;

pub(crate) use causes::Tracer;
pub(crate) use feed::LocalFeed;
pub(crate) use followers::Followers;
