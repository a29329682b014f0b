//! The SPIR-V version that a text's comments ask for.

pub(super) const fn word(minor: u32) -> u32 {
    0x1_0000 | minor << 8
}

/// The version word from `; Version: 1.3`, else from a `--target-env`, above the first instruction.
/// Else from the `TARGET_ENV` of the heading.
pub(super) fn declared(heading: &str, text: &str) -> Option<u32> {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let mut comments = lines.map_while(|line| line.strip_prefix(';'));
    let minor = comments
        .clone()
        .find_map(header)
        .or_else(|| comments.find_map(|comment| target_env(comment, "--target-env")))
        .or_else(|| target_env(heading, "TARGET_ENV"))?;
    Some(word(minor.into()))
}

fn header(comment: &str) -> Option<u8> {
    comment.trim().strip_prefix("Version:")?.trim().strip_prefix("1.")?.parse().ok()
}

fn target_env(line: &str, keyword: &str) -> Option<u8> {
    let (_, rest) = line.split_once(keyword)?;
    let name = rest.split([' ', '\t', '=']).find(|word| !word.is_empty())?;
    if let Some((_, minor)) = name.split_once("spv1.") {
        return minor.parse().ok();
    }
    match name.trim_end_matches("embedded") {
        "vulkan1.0" | "opencl1.2" | "opencl2.0" | "opencl2.1" => Some(0),
        "opencl2.2" => Some(2),
        "vulkan1.1" => Some(3),
        "vulkan1.2" => Some(5),
        "vulkan1.3" | "vulkan1.4" => Some(6),
        other => other.starts_with("opengl").then_some(0),
    }
}
