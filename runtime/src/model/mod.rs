//! What users implement and call. Nothing here knows of actors, disks or HTTP.

pub(crate) mod aggregate;
pub(crate) mod caller;
pub(crate) mod claim;
pub(crate) mod commands;
pub(crate) mod decision;
pub(crate) mod effect;
pub(crate) mod envelope;
pub(crate) mod erasure;
pub(crate) mod error;
pub(crate) mod event;
pub(crate) mod hash;
pub(crate) mod imported;
pub(crate) mod index;
pub(crate) mod json;
pub mod limits;
pub(crate) mod meta;
pub(crate) mod moment;
pub(crate) mod name;
pub(crate) mod needs;
pub(crate) mod other;
pub(crate) mod payload;
pub(crate) mod process;
pub(crate) mod provenance;
pub(crate) mod publisher;
pub(crate) mod query;
pub(crate) mod reader;
pub(crate) mod recorded;
pub(crate) mod rows;
pub(crate) mod scan;
pub(crate) mod selection;
pub(crate) mod sender;
mod sets;
pub(crate) mod sortable;
pub(crate) mod table;
pub(crate) mod tenant;
pub(crate) mod trace;
pub(crate) mod unique;
pub(crate) mod view;

/// An id, key or name. Short ones, which is most, need no allocation.
pub(crate) type Text = compact_str::CompactString;
