//! A Windows machine under Wine, with the Khronos loader.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Machine, Run, prepared, profile};

pub const VENDORS: &str = r"HKEY_LOCAL_MACHINE\SOFTWARE\Khronos\OpenCL\Vendors";
const SYSTEM: &str = r"HKEY_LOCAL_MACHINE\SYSTEM\CurrentControlSet";
const DISPLAY_CLASS: &str = "{4d36e968-e325-11ce-bfc1-08002be10318}";

/// All share one registry, so there is one at a time.
pub struct Windows {
    pub machine: Machine,
    _registry: MutexGuard<'static, ()>,
}

pub fn wine_file(name: &str) -> PathBuf {
    prepared("CLINFO_TEST_WINE").join(name)
}

pub fn windows_path(path: &Path) -> String {
    format!("Z:{}", path.display()).replace('/', r"\")
}

impl Windows {
    /// With the loader, and nothing registered.
    pub fn empty() -> Windows {
        static REGISTRY: Mutex<()> = Mutex::new(());
        let _registry = REGISTRY.lock().unwrap_or_else(PoisonError::into_inner);
        let machine = Machine::empty()
            .env("WINEPREFIX", wine_file("prefix"))
            .env("WINEDEBUG", "-all")
            .env("WINEDLLOVERRIDES", "mscoree,mshtml=;winedbg.exe=d;opencl=n")
            .env("LC_ALL", "C.UTF-8");
        fs::copy(wine_file("clinfo.exe"), machine.path("clinfo.exe")).unwrap();
        fs::copy(wine_file("intel/OpenCL.dll"), machine.path("OpenCL.dll")).unwrap();
        // It stays up between commands, and says so with a status if it is up already.
        quietly(machine.program("wineserver").arg("-p20"));
        let windows = Windows { machine, _registry };
        windows.import(&format!(
            "[-{VENDORS}]\n[-{SYSTEM}\\Enum\\PCI\\TEST]\n[-{SYSTEM}\\Control\\Class\\{DISPLAY_CLASS}\\0007]"
        ));
        windows
    }

    /// One simulated driver, `gpu.dll`: a profile, and then more statements.
    pub fn simulated(name: &str, more: &str) -> Windows {
        let windows = Windows::empty();
        windows.install("gpu.dll", name, more);
        windows.register("gpu.dll", 0);
        windows
    }

    pub fn install(&self, dll: &str, name: &str, more: &str) {
        fs::copy(wine_file("fake_icd.dll"), self.machine.path(dll)).unwrap();
        self.machine.write(&format!("{dll}.profile"), format!("{}\n{more}\n", profile(name)));
    }

    pub fn register(&self, dll: &str, value: u32) {
        self.import(&format!("[{VENDORS}]\n{dll:?}=dword:{value:08x}"));
    }

    /// A display adapter whose driver package names this DLL.
    pub fn add_adapter(&self, name: &str, dll: &str) {
        self.import(&format!(
            "[{SYSTEM}\\Enum\\PCI\\TEST\\0]\n\"ClassGUID\"=\"{DISPLAY_CLASS}\"\n\
             \"Driver\"=\"{DISPLAY_CLASS}\\\\0007\"\n\
             [{SYSTEM}\\Control\\Class\\{DISPLAY_CLASS}\\0007]\n\
             \"DriverDesc\"={name:?}\n\"OpenCLDriverName\"={dll:?}"
        ));
    }

    fn import(&self, keys: &str) {
        self.machine.write("keys.reg", format!("REGEDIT4\n{keys}\n"));
        assert!(quietly(self.machine.program("wine").args(["reg", "import", "keys.reg"])));
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.machine.program("wine");
        command.arg("clinfo.exe").args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Runs a line as if it were typed into `cmd`.
    pub fn cmd(&self, line: &str) -> Run {
        // Only a batch file needs its percent signs doubled, and no test has one.
        self.machine.write("line.bat", format!("@{line}\r\n@exit %ERRORLEVEL%\r\n"));
        Run::of(self.machine.program("wine").args(["cmd", "/c", "line.bat"]))
    }
}

/// Wine's services outlive the command that starts them, and would keep its pipes open.
fn quietly(command: &mut Command) -> bool {
    command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success()
}
