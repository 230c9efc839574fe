//! What holds for every member in every epoch. The fuzz targets check it too.

use crate::Group;
use crate::secret::Secret;

/// What `kemkit group secret` prints, whether or not a removal is pending.
pub fn key(member: &Group) -> [u8; 32] {
    let mut key = [0; 32];
    member.epoch.export(b"", b"", &mut key).unwrap();
    key
}

pub fn public_key(group: &Group, seed: &Secret) -> Vec<u8> {
    let key = group.parameters.setup.key_from_seed(seed.as_bytes()).unwrap();
    key.encapsulation_key().as_bytes().to_vec()
}

/// It holds the keys above it that were made since it came, and no others.
pub fn assert_holds_own_path(member: &Group) {
    let tree = member.tree.draft();
    let came = tree.node(member.me.position()).unwrap().since;
    let path = (0..=tree.height()).map(|level| tree.ancestor(member.me, level));
    let merged = path.filter(|&node| tree.node(node).is_some_and(|node| node.since >= came));
    let expected = merged.map(|node| (node.level, tree.key(node).to_vec()));
    assert!(
        expected.eq(member.seeds.iter().map(|(&level, seed)| (level, public_key(member, seed))))
    );
}
