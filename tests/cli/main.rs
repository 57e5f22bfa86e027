//! Runs the real program on simulated and real drivers. docs/testing.md is the guide.

#![cfg(target_os = "linux")]

mod check;
mod deadline;
mod devices;
mod diff;
mod diff_rules;
mod differential;
mod doctor;
mod doctor_gpus;
mod economy;
mod faults;
mod flags;
mod golden;
mod gpu_drivers;
mod help;
mod import;
mod launch;
mod lifetime;
mod loaders;
mod manual;
mod parameters;
mod peak;
mod replies;
mod snapshot;
mod support;
