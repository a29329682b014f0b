//! A skeleton for a driver to run, and the check of the buffers that it leaves.

use serde::{Deserialize, Serialize};

use super::behaviour::{self, Behaviour};
use super::explain::{Observed, explain};
use super::search;
use crate::case::Case;
use crate::interpret::texel;
use crate::skeleton::RESOURCES;

#[derive(Serialize, Deserialize)]
pub(crate) struct Job {
    pub(crate) module: Vec<u32>,
    /// The buffer before each run, all of one length. The skeleton ends on each.
    pub(crate) inputs: Vec<Vec<u32>>,
    /// The bits of the float that each image gives through each sampler.
    pub(crate) texels: [[u32; RESOURCES as usize]; RESOURCES as usize],
}

impl Job {
    pub(crate) fn of(case: &Case) -> Self {
        let samples = search::inputs(case).map_or(&[][..], |inputs| &inputs.samples);
        Self {
            module: case.words().to_vec(),
            inputs: samples.iter().map(|sample| sample.input.clone()).collect(),
            texels: std::array::from_fn(|image| {
                std::array::from_fn(|it| texel(image as u16, it as u16))
            }),
        }
    }
}

/// `buffers` are those after the runs of the case's job. `None` if they are not of its sizes.
pub(crate) fn compare_buffers(case: &Case, buffers: &[Vec<u32>]) -> Option<Behaviour> {
    let inputs = match search::inputs(case) {
        Ok(inputs) => inputs,
        Err(reason) => return Some(Behaviour::Unchecked(format!("the skeleton {reason}"))),
    };
    let sizes = inputs.samples.iter().map(|sample| sample.input.len());
    if !sizes.eq(buffers.iter().map(Vec::len)) {
        return None;
    }
    for (sample, buffer) in inputs.samples.iter().zip(buffers) {
        if let Some(mut difference) = behaviour::in_buffer(sample, buffer.iter().copied()) {
            explain(&mut difference, case, sample, Observed::Buffer(buffer));
            return Some(Behaviour::Different(difference));
        }
    }
    Some(Behaviour::same_on(inputs))
}
