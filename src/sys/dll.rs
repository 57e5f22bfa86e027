//! What Windows knows of a driver.

use std::fmt;

/// The registry key in which Windows drivers without a display adapter name their DLLs.
pub const VENDORS_KEY: &str = r"HKLM\SOFTWARE\Khronos\OpenCL\Vendors";

/// A driver's DLL, as Windows' registry names it.
pub struct Dll {
    pub name: String,
    pub key: String,
    /// The display adapter whose key that is.
    pub adapter: Option<String>,
    /// Whether the loader takes it.
    pub is_enabled: bool,
}

impl fmt::Display for Dll {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "registered in {}", self.key)?;
        if let Some(adapter) = &self.adapter {
            write!(f, " for {adapter}")?;
        }
        Ok(())
    }
}
