//! A device node, and whether this process may open it.

use std::fmt;
use std::fs::{self, OpenOptions};
use std::io::ErrorKind;

use schemars::JsonSchema;
use serde::Serialize;

use crate::sys;
use crate::sys::root::Root;

/// A device node, and whether this process may open it.
#[derive(Default, Serialize, JsonSchema)]
pub struct Node {
    /// Such as /dev/nvidia0.
    pub path: String,
    /// Its permissions in octal, such as 660.
    pub mode: String,
    /// Its owner's user id.
    pub owner: u32,
    /// Its group's id.
    pub group: u32,
    /// Why it does not open or was not tried, or null if it opens.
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
    /// `None` if it does not exist. It has not been tried yet.
    pub fn find(root: &Root, path: String) -> Option<Node> {
        let (mode, owner, group) = sys::ownership(&fs::metadata(root.path(&path)).ok()?);
        let listed = entry(&root.read("/etc/group"), group);
        Some(Node {
            path,
            mode: format!("{:03o}", mode & 0o777),
            owner,
            group,
            error: Some("not tried, since a driver may hang".into()),
            denial: None,
            group_name: listed.map_or(group.to_string(), |fields| fields[0].clone()),
        })
    }

    pub fn try_to_open(&mut self, root: &Root) {
        let error = OpenOptions::new().read(true).write(true).open(root.path(&self.path)).err();
        if error.as_ref().is_some_and(|error| error.kind() == ErrorKind::PermissionDenied) {
            self.denial = Some(self.reason_for_denial(root));
        }
        self.error = error.map(|error| error.to_string());
    }

    fn reason_for_denial(&self, root: &Root) -> Denial {
        let mode = u32::from_str_radix(&self.mode, 8).expect("it is written in octal");
        let [by_owner, by_group, by_others] = [6, 3, 0].map(|shift| mode >> shift & 6 == 6);
        let user = sys::user_id();
        if user == Some(0) {
            return Denial::Policy;
        }
        if user == Some(self.owner) {
            return if by_owner { Denial::Policy } else { Denial::OwnerBits };
        }
        let is_allowed = if sys::group_ids().contains(&self.group) { by_group } else { by_others };
        if is_allowed {
            Denial::Policy
        } else if !by_group {
            Denial::GroupBits
        } else if user.is_some_and(|user| is_member(root, user, self.group)) {
            Denial::OldLogin
        } else {
            Denial::NotInGroup
        }
    }
}

fn is_member(root: &Root, user: u32, group: u32) -> bool {
    let Some(user) = entry(&root.read("/etc/passwd"), user) else { return false };
    let Some(group) = entry(&root.read("/etc/group"), group) else { return false };
    group[3].split(',').any(|name| name == user[0])
}

/// The fields of the line of /etc/passwd or /etc/group that has this id. There are at least four.
fn entry(text: &str, id: u32) -> Option<Vec<String>> {
    let mut entries =
        text.lines().map(|line| line.split(':').map(String::from).collect::<Vec<_>>());
    entries.find(|fields| fields.len() > 3 && fields[2] == id.to_string())
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let outcome = self.error.as_deref().unwrap_or("opens");
        let Node { path, mode, owner, group_name, .. } = self;
        write!(f, "{path} (mode {mode}, owner {owner}, group {group_name}): {outcome}")
    }
}
