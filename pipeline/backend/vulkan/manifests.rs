//! Where drivers are registered, as Vulkan's loader documents it for Linux.

use std::path::PathBuf;
use std::{env, fs};

/// Either names the only drivers to load. Older loaders know the second alone.
pub(in crate::backend) const MANIFEST_VARIABLES: [&str; 2] =
    ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"];

const ROOTS: [(&str, &str); 2] =
    [("XDG_CONFIG_DIRS", "/etc/xdg"), ("XDG_DATA_DIRS", "/usr/local/share:/usr/share")];

pub(in crate::backend) fn installed_manifests() -> Vec<PathBuf> {
    if let Some(named) = MANIFEST_VARIABLES.into_iter().find_map(env::var_os) {
        return env::split_paths(&named).collect();
    }
    let lists = ROOTS.map(|(variable, default)| env::var_os(variable).unwrap_or(default.into()));
    let own = env::home_dir().map(|home| [home.join(".config"), home.join(".local/share")]);
    let roots = lists.iter().flat_map(env::split_paths).chain(["/etc".into()]);
    let folders = roots.chain(own.into_iter().flatten()).map(|root| root.join("vulkan/icd.d"));
    let files = folders.flat_map(fs::read_dir).flatten().flatten().map(|file| file.path());
    let mut manifests =
        Vec::from_iter(files.filter(|it| it.extension().is_some_and(|it| it == "json")));
    manifests.sort();
    manifests.dedup();
    manifests
}
