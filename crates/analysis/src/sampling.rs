//! Selects users by a hash of their id, so that the selection does not depend on a seed or on the
//! order of the log's rows.

use serde::Serialize;

use crate::input::Log;

/// All users, or one of two disjoint halves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum UserSubset {
    All,
    /// The users whose id has an even hash. Models and options are fitted on them.
    Development,
    /// The users whose id has an odd hash. The fitted ones are evaluated on them.
    HeldOut,
}

impl UserSubset {
    pub fn contains(self, user_id: &str) -> bool {
        match self {
            Self::All => true,
            Self::Development => hash_user_id(user_id) & 1 == 0,
            Self::HeldOut => hash_user_id(user_id) & 1 == 1,
        }
    }
}

/// The `max_count` user indices of `users` with the lowest hashes, in ascending order of index.
pub fn sample_users(log: &Log, mut users: Vec<usize>, max_count: usize) -> Vec<usize> {
    users.sort_by_cached_key(|&user| hash_user_id(log.users.get_id(user)));
    users.truncate(max_count);
    users.sort_unstable();
    users
}

/// CRC-32, so that the selection is easy to reproduce in other languages.
pub(crate) fn hash_user_id(user_id: &str) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(user_id.as_bytes());
    crc.sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_standard_crc_32() {
        assert_eq!(hash_user_id("123456789"), 0xcbf4_3926);
    }

    #[test]
    fn the_halves_are_balanced_and_disjoint() {
        for user_count in [600, 20_000] {
            let ids: Vec<String> = (1..=user_count).map(|id| id.to_string()).collect();
            for id in &ids {
                assert_ne!(UserSubset::HeldOut.contains(id), UserSubset::Development.contains(id));
            }
            let held_out_count = ids.iter().filter(|id| UserSubset::HeldOut.contains(id)).count();
            assert!(
                (0.45..0.55).contains(&(held_out_count as f64 / f64::from(user_count))),
                "{held_out_count} of {user_count} users are held out"
            );
        }
    }
}
