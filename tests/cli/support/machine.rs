//! A private set of drivers, and an environment that shows a program only those.

use std::ffi::OsStr;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use tempfile::TempDir;

use super::{Driver, Run, gpu_files, prepared, profile, schema};

const CLINFO: &str = env!("CARGO_BIN_EXE_clinfo");
const ORACLE: &str = "/usr/bin/clinfo";

/// A filtered `cargo test` builds no examples.
static FAKE_ICD: LazyLock<PathBuf> = LazyLock::new(|| {
    let arguments = "build --example fake_icd --message-format json";
    let built = Run::of(Command::new(env!("CARGO")).args(arguments.split(' '))).expect(0);
    let mut messages = built.stdout.lines().flat_map(serde_json::from_str::<serde_json::Value>);
    let library = messages.find(|m| m["target"]["name"] == "fake_icd" && m["filenames"].is_array());
    library.unwrap()["filenames"][0].as_str().unwrap().into()
});

pub struct Machine {
    folder: TempDir,
    variables: Vec<(String, String)>,
    /// What `.ci/arm64` has prepared, if the programs are those.
    arm64: Option<PathBuf>,
}

impl Machine {
    pub fn empty() -> Machine {
        Machine::within(env!("CARGO_TARGET_TMPDIR").as_ref())
    }

    /// One that [`Machine::run_unprivileged`] can reach.
    pub fn public() -> Machine {
        let machine = Machine::within(&env::temp_dir());
        machine.chmod("", 0o755);
        machine
    }

    fn within(parent: &Path) -> Machine {
        let folder = TempDir::new_in(parent).unwrap();
        let machine = Machine { folder, variables: Vec::new(), arm64: None };
        // `doctor` must not see the GPUs of whoever runs the tests.
        let root = machine.path("root");
        fs::create_dir_all(root.join("sys/bus/pci/devices")).unwrap();
        machine.write("root/etc/os-release", "ID=debian\nVERSION_ID=12\n");
        let machine = machine.env("CLINFO_TEST_ROOT", root).env("FAKE_ICD_COMPUTES", "1");
        match env::var("CLINFO_TEST_LOADER") {
            Ok(name) => machine.with_loader(&name),
            Err(_) => machine,
        }
    }

    /// One whose clinfo, C clinfo, loader and drivers run under qemu.
    pub fn arm64() -> Machine {
        let folder = prepared("CLINFO_TEST_ARM64");
        let libraries = format!("{}/root/usr/lib/aarch64-linux-gnu", folder.display());
        let preload = format!("LD_PRELOAD={}/respawn.so", folder.display());
        let machine = Machine::empty()
            .env("QEMU_LD_PREFIX", folder.join("root"))
            .env("QEMU_SET_ENV", format!("{preload},LD_LIBRARY_PATH={libraries}"))
            .env("COMPILER_PATH", folder.join("bin"));
        Machine { arm64: Some(folder), ..machine }
    }

    pub fn chmod(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }

    /// Root may open anything, so under root this runs as nobody.
    pub fn run_unprivileged(&self, arguments: &str) -> Run {
        // Through another process, so that no sibling test inherits the copy open for writing.
        Run::of(self.program("cp").args([CLINFO, "clinfo"])).expect(0);
        let mut command = self.program(self.path("clinfo"));
        if fs::metadata(self.path("clinfo")).unwrap().uid() == 0 {
            command.uid(65534).gid(65534);
        }
        Run::of(command.args(arguments.split_whitespace()))
    }

    /// Builds a shared library from C.
    pub fn compile(&self, name: &str, source: &str, flags: &str) -> PathBuf {
        self.write("source.c", source);
        let arguments = format!("-shared -fPIC -w -o {name} source.c {flags}");
        Run::of(self.program("cc").args(arguments.split_whitespace())).expect(0);
        self.path(name)
    }

    /// Its drivers get this text before each source. `spoil.c` has the other ways to spoil them.
    pub fn spoiled(self, text: &str) -> Machine {
        let library = self.compile("spoil.so", include_str!("spoil.c"), "-std=gnu17 -ldl");
        self.env("LD_PRELOAD", library).env("SPOIL_SOURCE", text)
    }

    /// One simulated driver, called `gpu`: a profile, and then more statements.
    pub fn simulated(name: &str, more: &str) -> Machine {
        Machine::empty().with_profile("gpu", &format!("{}\n{more}\n", profile(name)))
    }

    /// NVIDIA cards from bus 0x17 on that take modelled time, with buffers of up to 256 KiB.
    pub fn modelled(count: usize, more: &str) -> Machine {
        let cards = profile("nvidia-cl30").replace("repeat 8", &format!("repeat {count}"));
        let machine = Machine::empty()
            .with_profile("gpu", &format!("{cards}\nmodel\n0x1010 u64 0x40000\n{more}\n"));
        let clock = machine.path("gpu.so");
        machine.env("LD_PRELOAD", clock)
    }

    /// Its simulated drivers leave even the test kernel's output as it was.
    pub fn computing_nothing(self) -> Machine {
        self.env("FAKE_ICD_COMPUTES", "0")
    }

    pub fn real(driver: Driver) -> Machine {
        Machine::empty().with(driver)
    }

    pub fn with(self, driver: Driver) -> Machine {
        fs::write(self.path(&format!("{driver:?}.icd")), driver.icd()).unwrap();
        self
    }

    /// Oclgrind's, beyond those of memory accesses. They report on stderr.
    pub fn with_checkers(self) -> Machine {
        self.env("OCLGRIND_DATA_RACES", "1").env("OCLGRIND_CHECK_API", "1")
    }

    /// `khronos` or `cuda`, in place of the system's ocl-icd.
    pub fn with_loader(self, name: &str) -> Machine {
        let folder = gpu_files(match name {
            "khronos" => "khronos/usr/lib/x86_64-linux-gnu",
            "cuda" => "cuda/nvidia/cuda_opencl/lib",
            other => panic!("no loader is called {other}"),
        });
        let with_slash = self.path("");
        self.env("LD_LIBRARY_PATH", folder).env("OCL_ICD_VENDORS", with_slash)
    }

    pub fn with_profile(self, name: &str, profile: &str) -> Machine {
        let library = self.path(&format!("{name}.so"));
        let built = self.arm64.as_ref().map(|folder| folder.join("libfake_icd.so"));
        fs::copy(built.unwrap_or_else(|| FAKE_ICD.clone()), &library).unwrap();
        fs::write(self.path(&format!("{name}.so.profile")), profile).unwrap();
        fs::write(self.path(&format!("{name}.icd")), library.to_str().unwrap()).unwrap();
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Machine {
        self.variables.push((name.into(), value.as_ref().to_str().unwrap().into()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file in the folder that commands run in.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// The process id that the `gpu` driver has left under this extension, if it has.
    pub fn left_pid(&self, extension: &str) -> Option<i32> {
        fs::read_to_string(self.path(&format!("gpu.so.profile.{extension}"))).ok()?.parse().ok()
    }

    /// Any program, in this machine's environment.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", env::var_os("PATH").unwrap_or_default());
        // One home for all tests keeps the drivers' kernel caches warm.
        command.env("HOME", Path::new(env!("CARGO_TARGET_TMPDIR"))).env("TZ", "UTC");
        command.env("RUSTICL_ENABLE", "llvmpipe").env("LP_CL", "1");
        command.env("OCL_ICD_VENDORS", self.folder.path()).envs(self.variables.iter().cloned());
        command.current_dir(&self.folder);
        command
    }

    /// Our program, with arguments that spaces separate.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.emulated("clinfo").unwrap_or(self.program(CLINFO));
        command.args(arguments.split_whitespace());
        command
    }

    fn emulated(&self, program: &str) -> Option<Command> {
        let mut command = self.program("qemu-aarch64");
        command.arg(self.arm64.as_ref()?.join(program));
        Some(command)
    }

    /// Any JSON of our own that it prints is held to its schema.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> Run {
        let run = Run::of(&mut self.command(arguments));
        schema::validate(arguments, &run.stdout);
        run
    }

    /// `limit` has the arguments of `ulimit`.
    pub fn run_limited(&self, limit: &str, arguments: &str) -> Run {
        let script = format!(r#"ulimit {limit} && "$0" {arguments}"#);
        Run::of(self.program("sh").args(["-c", &script, CLINFO]))
    }

    /// Its stdout is what a terminal of this width gets.
    pub fn run_on_terminal(&self, columns: u16, arguments: &str) -> Run {
        let line =
            format!("stty cols {columns} rows 24 -onlcr; \"$CLINFO\" {arguments} 2>/dev/null");
        let mut script = self.program("script");
        Run::of(script.env("CLINFO", CLINFO).args(["-qec", &line, "/dev/null"]))
    }

    /// The stdout of a run that succeeds.
    #[track_caller]
    pub fn stdout(&self, arguments: &str) -> String {
        self.run(arguments).expect(0).stdout
    }

    /// What the distribution's C clinfo prints.
    pub fn oracle(&self, arguments: &str) -> String {
        let mut command = self.emulated(&format!("root{ORACLE}")).unwrap_or(self.program(ORACLE));
        let output = command.args(arguments.split_whitespace()).output();
        let output = output.expect("C clinfo, which tests/run installs");
        assert!(output.status.success(), "C clinfo {arguments}: {}", output.status);
        String::from_utf8_lossy(&output.stdout).into()
    }
}
