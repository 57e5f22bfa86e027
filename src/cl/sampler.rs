//! Samplers.

use std::ffi::c_void;

use cl3::ext::{CL_FILTER_NEAREST, CL_SAMPLER_MIP_FILTER_MODE, CL_SAMPLER_NORMALIZED_COORDS};

use super::context::Context;
use super::loader::Loader;
use super::step::{Result, call, create};

pub struct Sampler(pub(super) *mut c_void);

impl Sampler {
    /// It takes the nearest pixel of the nearest level.
    pub fn for_mipmaps(context: &Context) -> Result<Sampler> {
        let api = Loader::get()?.api;
        let list =
            [CL_SAMPLER_NORMALIZED_COORDS, 1, CL_SAMPLER_MIP_FILTER_MODE, CL_FILTER_NEAREST, 0];
        let list = list.map(u64::from);
        let make = |code| api.clCreateSamplerWithProperties(context.0.get(), list.as_ptr(), code);
        create("clCreateSamplerWithProperties", make).map(Sampler)
    }
}

impl Drop for Sampler {
    fn drop(&mut self) {
        _ = call("clReleaseSampler", || Loader::get().ok()?.api.clReleaseSampler(self.0));
    }
}
