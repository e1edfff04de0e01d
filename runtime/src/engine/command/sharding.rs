//! Which shard decides for an aggregate.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::model::tenant::Address;

#[derive(Clone, Copy)]
pub struct Sharding {
    pub count: usize,
    /// A node holds one shard number of every aggregate type. So among several nodes, the types
    /// that commands join are sharded by tenant, and one node has all that a command involves.
    pub is_by_tenant: bool,
}

impl Sharding {
    pub fn shard_of(self, address: &Address) -> usize {
        let hash = if self.is_by_tenant { tenant_hash(address) } else { hash_of(address) };
        hash as usize % self.count
    }
}

pub fn hash_of(address: &Address) -> u64 {
    xxh3_64_with_seed(address.id.as_bytes(), tenant_hash(address))
}

fn tenant_hash(address: &Address) -> u64 {
    address.tenant.name().map_or(0, |name| xxh3_64(name.as_bytes()))
}
