//! SPIR-T's structurizer as a program that spvsweep can run: `spirt IN.spv OUT.spv`.
//!
//! An error is a refusal and a panic is a crash, so an adapter needs to catch neither.

use std::rc::Rc;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let [_, input, output] = &Vec::from_iter(std::env::args_os())[..] else {
        bail!("usage: spirt IN.spv OUT.spv");
    };
    let mut module = spirt::Module::lower_from_spv_file(Rc::new(spirt::Context::new()), input)?;
    spirt::passes::legalize::structurize_func_cfgs(&mut module);
    Ok(module.lift_to_spv_file(output)?)
}
