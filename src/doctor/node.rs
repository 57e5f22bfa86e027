//! A device node, and whether this process may open it.

use std::fmt;
use std::fs::{self, OpenOptions};
use std::io::ErrorKind;

use serde::Serialize;

use super::root::Root;
use crate::sys;

#[derive(Serialize)]
pub struct Node {
    pub path: String,
    pub mode: String,
    pub owner: u32,
    pub group: u32,
    /// Why it does not open.
    pub error: Option<String>,
    #[serde(skip)]
    pub denial: Option<Denial>,
    /// Its number, if it has no name.
    #[serde(skip)]
    pub group_name: String,
}

/// Why permission is denied.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Denial {
    /// The mode allows it, so a cgroup or a security module does not.
    Policy,
    OwnerBits,
    GroupBits,
    /// /etc/group has this user in its group, but this process is older than that.
    OldLogin,
    NotInGroup,
}

impl Node {
    /// `None` if it does not exist.
    pub fn examine(root: &Root, path: String, may_open: bool) -> Option<Node> {
        let (mode, owner, group) = sys::ownership(&fs::metadata(root.path(&path)).ok()?);
        let open = || OpenOptions::new().read(true).write(true).open(root.path(&path)).err();
        let error = may_open.then(open).flatten();
        let entry = |file, id: u32| {
            let text = root.read(file);
            let mut entries =
                text.lines().map(|line| Vec::from_iter(line.split(':').map(String::from)));
            entries.find(|fields| fields.len() > 3 && fields[2] == id.to_string())
        };
        let listed = entry("/etc/group", group);
        let user = sys::user_id().and_then(|id| entry("/etc/passwd", id));
        let mut members = listed.iter().flat_map(|group| group[3].split(','));
        let is_listed = user.is_some_and(|user| members.any(|name| name == user[0]));

        let [by_owner, by_group, by_others] = [6, 3, 0].map(|shift| mode >> shift & 6 == 6);
        let denial = match sys::user_id() {
            Some(0) => Denial::Policy,
            id if id == Some(owner) && by_owner => Denial::Policy,
            id if id == Some(owner) => Denial::OwnerBits,
            _ if sys::group_ids().contains(&group) && by_group => Denial::Policy,
            _ if !sys::group_ids().contains(&group) && by_others => Denial::Policy,
            _ if !by_group => Denial::GroupBits,
            _ if is_listed => Denial::OldLogin,
            _ => Denial::NotInGroup,
        };
        let is_denied = error.as_ref().is_some_and(|e| e.kind() == ErrorKind::PermissionDenied);
        let untried = (!may_open).then(|| "not tried, since a driver may hang".into());
        Some(Node {
            mode: format!("{:03o}", mode & 0o777),
            owner,
            group,
            denial: is_denied.then_some(denial),
            error: error.map(|error| error.to_string()).or(untried),
            group_name: listed.map_or(group.to_string(), |fields| fields[0].clone()),
            path,
        })
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let outcome = self.error.as_deref().unwrap_or("opens");
        let Node { path, mode, owner, group_name, .. } = self;
        write!(f, "{path} (mode {mode}, owner {owner}, group {group_name}): {outcome}")
    }
}
