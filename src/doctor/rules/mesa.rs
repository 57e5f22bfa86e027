//! Mesa's rusticl.

use super::evidence::output_tail;
use super::finding::Finding;
use crate::doctor::driver::Driver;
use crate::doctor::facts::Facts;
use crate::doctor::knowledge::messages::NO_LIBCLC;
use crate::doctor::knowledge::packages::Software;
use crate::doctor::knowledge::variables::RUSTICL_ENABLE;

pub fn lacks_libclc(driver: &Driver) -> bool {
    driver.is_empty() && !driver.is_cured() && driver.alone().is_some_and(|a| a.printed(NO_LIBCLC))
}

pub fn libclc(facts: &Facts) -> Vec<Finding> {
    let Some(driver) = facts.drivers.iter().find(|driver| lacks_libclc(driver)) else {
        return Vec::new();
    };
    let finding = Finding::error("libclc", "rusticl cannot load libclc, so it has no device")
        .evidence(output_tail(driver.output()))
        .install(facts, Software::Libclc);
    vec![finding.about(facts, driver)]
}

pub fn needs_switch(facts: &Facts) -> Vec<Finding> {
    if !facts.drivers.iter().any(|driver| driver.needs_switch) {
        return Vec::new();
    }
    let verdict = "rusticl has a device only because RUSTICL_ENABLE is set here";
    let note = Finding::note("rusticl-on", verdict)
        .evidence(facts.environment.assignment(RUSTICL_ENABLE))
        .remedy("Services and desktop launchers will not see it, unless their own environment has the variable.");
    vec![note]
}
