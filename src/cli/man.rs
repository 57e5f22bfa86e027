//! The man page: one for all the commands, where clap_mangen would make one for each.

use std::io::{self, Write};

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

/// Paragraphs, each under its tag unless that is empty.
type Section = &'static [(&'static str, &'static str)];

#[rustfmt::skip]
const DESCRIPTION: Section = &[
    ("", "clinfo lists the OpenCL platforms and devices that the ICD loader offers to programs, with all their properties. Without a command it takes the flags of the C clinfo, and prints the same text, raw and JSON output."),
    ("", "Drivers run in worker processes. One that crashes or hangs is named on stderr, and all that could be gathered is still printed. The options under DRIVERS apply to every command that asks one."),
    ("", "A platform is what one driver offers, and the loader finds the drivers. P:D, such as 0:1, is device D of platform P."),
    ("", "For a new script, use clinfo devices --json. clinfo generate schema describes each command's JSON."),
];

#[rustfmt::skip]
const EXIT_STATUS: Section = &[
    ("0", "Done. For the report that includes a machine without a device; use check to fail on one."),
    ("1", "The answer is no: check is unmet, doctor found an error, diff found a difference, peak found a device slow or wrong, or fields or devices --value found nothing. For the report, a -d that is not P:D, a --prop without a value, or a failure to list devices that leaves none."),
    ("2", "Trouble: a wrong command line or variable, or a file that cannot be read or written."),
    ("3", "A driver crashed or hung, or the deadline passed. To doctor these are findings, with status 1."),
];

#[rustfmt::skip]
const ENVIRONMENT: Section = &[
    ("CLINFO_TIMEOUT, CLINFO_DEADLINE", "The defaults of --timeout and --deadline."),
    ("CLINFO_EXIT_ZERO", "If 1, the report exits with 0 in place of 3. It changes no command's status."),
    ("OPENCL_DYLIB_PATH", "A loader to open in place of the system's."),
    ("CLINFO_TEST_ROOT", "A made-up tree from which doctor reads /sys, /proc and /dev, for tests. It says when this is set."),
    ("TMPDIR", "Where a folder is made to try drivers alone."),
    ("", "The loader reads the following. Debian and Ubuntu have ocl-icd; Windows and the CUDA toolkit have the Khronos loader."),
    ("OCL_ICD_VENDORS", "A folder of ICD files to read in place of the system's. ocl-icd also takes one ICD file or one library. It is not read on Windows."),
    ("OPENCL_VENDOR_PATH", "The same folder, for ocl-icd only, if OCL_ICD_VENDORS is unset."),
    ("OCL_ICD_FILENAMES", "A list of drivers' libraries to load first, for the Khronos loader only."),
    ("OPENCL_LAYERS", "A list of libraries to put between programs and drivers."),
    ("OCL_ICD_PLATFORM_SORT, OCL_ICD_DEFAULT_PLATFORM", "How ocl-icd orders the platforms, and the number of the one that NULL stands for."),
    ("OCL_ICD_DEBUG, OCL_ICD_ENABLE_TRACE", "Make ocl-icd and the Khronos loader, in that order, say what they load."),
    ("", "Drivers have their own, such as CUDA_VISIBLE_DEVICES, POCL_DEVICES and RUSTICL_ENABLE. doctor shows those that are set."),
];

#[rustfmt::skip]
const FILES: Section = &[
    ("libOpenCL.so.1", "The ICD loader, which is opened at run time. On Windows it is OpenCL.dll."),
    ("/etc/OpenCL/vendors/*.icd", "Each names the library of one driver. On Windows the registry does."),
    ("/usr/share/doc/clinfo-rs/", "The whole manual, if the Debian package is installed."),
];

const SEE_ALSO: Section = &[("", "libOpenCL(7), lspci(8), nvidia-smi(1)")];

pub fn write(out: &mut impl Write, command: Command) -> io::Result<()> {
    let root = Man::new(command.clone()).source(concat!("clinfo ", env!("CARGO_PKG_VERSION")));
    let root = root.title("CLINFO");
    root.render_title(out)?;
    root.render_name_section(out)?;
    let mut synopsis = Roff::new();
    synopsis.control("SH", ["SYNOPSIS"]).control("nf", []).text([roman("clinfo [OPTIONS]")]);
    for subcommand in command.get_subcommands() {
        let usage = subcommand.clone().render_usage().to_string();
        synopsis.text([roman(usage.replacen("Usage:", "clinfo", 1))]);
    }
    write!(out, "{}{}", synopsis.control("fi", []).to_roff(), section("DESCRIPTION", DESCRIPTION))?;

    write_command(out, "OPTIONS", &command)?;
    for command in command.get_subcommands() {
        // The flags that all commands share are under OPTIONS.
        let own =
            command.clone().mut_args(|arg| if arg.is_global_set() { arg.hide(true) } else { arg });
        write_command(out, &format!("CLINFO {}", command.get_name().to_uppercase()), &own)?;
    }
    let closing = [
        ("EXIT STATUS", EXIT_STATUS),
        ("ENVIRONMENT", ENVIRONMENT),
        ("FILES", FILES),
        ("SEE ALSO", SEE_ALSO),
    ];
    for (title, body) in closing {
        write!(out, "{}", section(title, body))?;
    }
    Ok(())
}

fn section(title: &str, body: Section) -> String {
    let mut roff = Roff::new();
    roff.control("SH", [title]);
    for (tag, text) in body {
        match *tag {
            "" => roff.control("PP", []),
            tag => roff.control("TP", []).text([bold(tag)]),
        };
        roff.text([roman(*text)]);
    }
    roff.to_roff()
}

fn write_command(out: &mut impl Write, title: &str, command: &Command) -> io::Result<()> {
    let about = command.get_about().map(|about| roman(format!("{about}.")));
    let mut heading = Roff::new();
    heading.control("SH", [title]).text(about.as_slice());
    // clap_mangen gives no text to an option that `-h` leaves out.
    let shown = command.clone().mut_args(|arg| arg.hide_short_help(false));
    let mut options = Vec::new();
    Man::new(shown).render_options_section(&mut options)?;
    let options = String::from_utf8_lossy(&options).replace(".SH OPTIONS\n", "");
    write!(out, "{}{}{}", heading.to_roff(), options.replace(".SH ", ".SS "), examples(command))
}

/// Indented lines stay as they are, and the rest flows.
fn examples(command: &Command) -> String {
    let text = command.get_after_long_help().map(ToString::to_string);
    let mut roff = Roff::new();
    for paragraph in text.unwrap_or_default().split("\n\n") {
        let mode = if paragraph.contains("\n  ") { "nf" } else { "fi" };
        roff.control("PP", []).control(mode, []).text([roman(paragraph)]).control("fi", []);
    }
    roff.to_roff()
}
