//! Writes the IR that traces rays, for any target. Internal to realgar: no stable interface.
//!
//! A [`Query`] is a walk through an acceleration structure, kept in private variables. A ray query
//! is just that. In a pipeline, a shader fills a [`Record`] and calls the [`traversal`] shader,
//! which is a loop around a query. Both keep a ray and its hits alike, so that one function reads
//! each [`Property`] for both.

pub mod calls;
mod fields;
pub mod nodes;
mod properties;
mod query;
mod traversal;

pub use self::fields::{Hit, Ray, Record};
pub use self::properties::Property;
pub use self::query::Query;
pub use self::traversal::traversal;
