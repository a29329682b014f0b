//! The interpreter computes what a Vulkan driver does, on the shaders in `tests/shaders/`.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use crate::backend::vulkan::Gpu;
use crate::check::Job;
use crate::interpret::{
    Effect, Fuel, Input, Kind, Literals, Machine, Pipeline, Role, Shader, Specialization,
};

const SWIFTSHADER: &str = "/usr/lib/chromium/vk_swiftshader_icd.json";
const BUFFER_WORDS: usize = 1024;
const INPUTS: u64 = 96;
/// Vulkan asks little accuracy of functions such as `sin` and `atan`.
const TOLERANCE: f64 = 3e-3;

fn compiled(name: &str) -> Vec<u32> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/shaders/{name}.comp"));
    let output = tempfile::NamedTempFile::new().unwrap();
    let mut glslang = Command::new("glslang");
    let ran = glslang
        .args(["-V", "--target-env", "vulkan1.1", "-o"])
        .arg(output.path())
        .arg(source)
        .output()
        .unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stdout));
    std::fs::read(output.path())
        .unwrap()
        .as_chunks()
        .0
        .iter()
        .map(|&it| u32::from_le_bytes(it))
        .collect()
}

/// The buffer that each input starts with, and what the interpreter leaves in it.
fn interpreted(words: &[u32]) -> (Vec<Vec<u32>>, Vec<Vec<Effect>>) {
    let shader = Shader::read(words).unwrap();
    let program = shader.compile(&shader.entry_points()[0], &Specialization::new()).unwrap();
    let (lanes, literals) = (program.lanes(), Literals::of(&program));
    let mut machine = Machine::new(&program, lanes).unwrap();
    let run = |seed| {
        let input = Input::new(seed, &program, &literals);
        let mut device =
            Pipeline::new(program.launch, lanes, &program.resources, &input, Role::Reference);
        let run = machine.run(&mut device, Fuel { blocks: 100_000, steps: u64::MAX }, &mut ());
        assert!(run.ending.is_proper(), "{run:?}");
        let mut buffer = vec![0; BUFFER_WORDS];
        for source in device.sources().filter(|it| it.place.area.built_in().is_none()) {
            buffer[source.place.offset as usize / 4] = source.value.bits as u32;
        }
        (buffer, device.effects().collect())
    };
    // The others lie in a workgroup other than the first, which is all that the driver runs.
    (0..INPUTS).filter(|seed| seed % 4 < 2).map(run).unzip()
}

fn assert_agrees(gpu: &Gpu, name: &str) {
    let module = compiled(name);
    let (inputs, all_effects) = interpreted(&module);
    let buffers = gpu.run(&Job { module, inputs, texels: Default::default() }).unwrap();
    let (mut written, mut compared) = (BTreeSet::new(), BTreeSet::new());
    for (effects, buffer) in all_effects.iter().zip(buffers) {
        for &Effect { place, scalar, value } in effects {
            written.insert(place.offset);
            let [ours, theirs] =
                [value.bits, buffer[place.offset as usize / 4].into()].map(|it| scalar.number(it));
            if value.error < 0.05 {
                let slack = if scalar.kind == Kind::Float {
                    TOLERANCE * ours.abs().max(1.0) + f64::from(value.error)
                } else {
                    0.0
                };
                assert!(
                    (ours - theirs).abs() <= slack,
                    "{name}, {place}: {ours}, and {theirs} on {}",
                    gpu.description
                );
                compared.insert(place.offset);
            }
        }
    }
    // Only a shuffle from beyond the subgroup is undefined on every input.
    let undefined = written.difference(&compared).count();
    assert!(
        !written.is_empty() && undefined == if name == "subgroups" { 3 } else { 0 },
        "{name}: {undefined}"
    );
}

/// Vulkan's loader takes its driver from the environment, so each gets a process of its own.
fn on_driver(test: &str, manifest: &str, shaders: &[&str]) {
    if std::env::var("VK_DRIVER_FILES").is_ok_and(|it| it == manifest) {
        let gpu = Gpu::open(None).unwrap();
        return shaders.iter().for_each(|name| assert_agrees(&gpu, name));
    }
    let mut again = Command::new(std::env::current_exe().unwrap());
    again.args(["--ignored", "--exact", &format!("properties::drivers::{test}")]);
    let ran = again.env("VK_DRIVER_FILES", manifest).output().unwrap();
    let said = String::from_utf8_lossy(&ran.stdout);
    assert!(ran.status.success() && said.contains("1 passed"), "{said}");
}

#[test]
#[ignore = "needs glslang and lavapipe"]
fn agrees_with_lavapipe() {
    let manifest = format!("/usr/share/vulkan/icd.d/lvp_icd.{}.json", std::env::consts::ARCH);
    let shaders = ["floats", "integers", "packing", "widths", "matrices", "control", "workgroup"];
    on_driver("agrees_with_lavapipe", &manifest, &shaders);
}

/// Its subgroups have four lanes, as ours do. It has only 32-bit types.
#[test]
#[ignore = "needs glslang and SwiftShader"]
fn agrees_with_swiftshader() {
    let shaders =
        ["floats", "integers", "packing", "matrices", "control", "workgroup", "subgroups"];
    on_driver("agrees_with_swiftshader", SWIFTSHADER, &shaders);
}
