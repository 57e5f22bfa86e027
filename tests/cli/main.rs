//! Runs the real program on simulated and real drivers. docs/testing.md is the guide.

#![cfg(target_os = "linux")]

mod arm64;
mod cards;
mod check;
mod check_all;
mod check_memory;
mod deadline;
mod devices;
mod diff;
mod diff_devices;
mod diff_rules;
mod differential;
mod doctor;
mod doctor_blame;
mod doctor_gpus;
mod doctor_shares;
mod economy;
mod excerpts;
mod faults;
mod fields;
mod flags;
mod golden;
mod gpu_drivers;
mod help;
mod image_formats;
mod import;
mod launch;
mod layers;
mod lifetime;
mod loaders;
mod machines;
mod manual;
mod outputs;
mod parameters;
mod peak;
mod peak_gpus;
mod peak_siblings;
mod peak_soak;
mod replies;
mod requirements;
mod snapshot;
mod support;
mod windows;
