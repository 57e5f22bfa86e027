//! The completions, in the shells themselves.

use crate::support::{Machine, Run};

/// What is typed after `clinfo`, and the one word that it completes to.
const CASES: [(&str, &str); 11] = [
    ("check --min-m", "--min-memory"),
    ("devices compute-u", "compute-units"),
    ("devices compute_u", "compute_units"),
    ("devices --from a,co", "a,copy.json"),
    ("devices name,id,max-a", "name,id,max-alloc"),
    ("devices --format ts", "tsv"),
    ("peak --type acc", "accelerator"),
    ("check --require CL_DEVICE_WARP", "CL_DEVICE_WARP_SIZE_NV"),
    ("check --extension cl_khr_fp6", "cl_khr_fp64"),
    ("diff --ignore driver,clo", "driver,clock"),
    ("generate schema doc", "doctor"),
];

/// What a shell prints, given a program and then its arguments.
fn run_in(shell: &str, program: &str, arguments: &[&str]) -> String {
    let machine = Machine::empty();
    machine.write("completions", machine.stdout(&format!("generate {shell}")));
    machine.write("a,copy.json", "");
    machine.write("program", program);
    Run::of(machine.program(shell).arg("program").args(arguments)).expect(0).stdout
}

#[test]
fn bash_completes_flags_fields_types_and_formats() {
    let program = r#"
        source ./completions
        COMP_WORDS=(clinfo $1) && COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _clinfo clinfo "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}""#;
    for (typed, word) in CASES {
        assert_eq!(run_in("bash", program, &[typed]).trim(), word);
    }
    for refused in ["doctor --no-i", "diff --ignore fp", "devices name,--"] {
        assert_eq!(run_in("bash", program, &[refused]).trim(), "", "{refused}");
    }
}

#[test]
#[ignore = "needs fish; .ci/run runs it"]
fn fish_completes_them() {
    let program = r#"source completions; complete -C "clinfo $argv[1]" | cut -f 1"#;
    for (typed, word) in CASES {
        assert_eq!(run_in("fish", program, &[typed]).trim(), word);
    }
}

#[test]
#[ignore = "needs zsh; .ci/run runs it"]
fn zsh_completes_them() {
    // zsh completes only on a terminal. The function stands in for clinfo, and shows its last word.
    let program = r#"
        zmodload zsh/zpty
        zpty shell zsh -f
        zpty -w shell 'autoload compinit; compinit -uD; source ./completions'
        zpty -w shell 'clinfo() { echo "<$@[-1]>" >>words }'
        for typed; do zpty -w shell "clinfo $typed"$'\t'; done
        zpty -w shell exit
        zpty -r shell >/dev/null
        cat words"#;
    let expected = CASES.map(|(_, word)| format!("<{word}>\n")).concat();
    assert_eq!(run_in("zsh", program, &CASES.map(|(typed, _)| typed)), expected);
}

#[test]
fn each_shell_has_a_script() {
    let machine = Machine::empty();
    machine.run("generate zsh").prints("--prop[").prints("--device[");
    machine.run("generate powershell").prints("'--type' { -split 'gpu cpu accelerator custom' }");
    machine.run("generate tcsh").expect(2).says("powershell");
}
