//! Where drivers are registered, as Vulkan's loader documents it for Linux.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::backend::program::under_home;

/// Either names the only drivers to load. Older loaders know the second alone.
const ONLY: [&str; 2] = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"];
const ADDITIONAL: &str = "VK_ADD_DRIVER_FILES";

/// The variables that make the loader take the driver of this manifest alone.
pub(in crate::backend) fn choosing(manifest: &str) -> Result<[(String, String); 2], String> {
    let path = Path::new(".").join(under_home(manifest));
    if !path.is_file() {
        return Err(format!("there is no file `{manifest}`, for a driver's ICD manifest"));
    } else if !is_manifest(&path) || manifest.contains(':') {
        return Err(
            "Vulkan's loader takes only a manifest that ends in .json and has no `:`".into()
        );
    }
    Ok(ONLY.map(|name| (name.to_owned(), path.to_string_lossy().into_owned())))
}

/// Those that the loader finds, in its order, when `own` is added to the environment.
pub(in crate::backend) fn manifests(own: &BTreeMap<String, String>) -> Vec<PathBuf> {
    let variable = |name: &str| {
        let value = own.get(name).map(OsString::from).or_else(|| env::var_os(name));
        value.filter(|value| !value.is_empty())
    };
    let paths = |list: OsString| Vec::from_iter(env::split_paths(&list));
    let places = ONLY.into_iter().find_map(variable).map(paths).unwrap_or_else(|| {
        let in_home = |below| variable("HOME").map(|home| Path::new(&home).join(below).into());
        let roots = [
            variable("XDG_CONFIG_HOME").or_else(|| in_home(".config")),
            variable("XDG_CONFIG_DIRS").or(Some("/etc/xdg".into())),
            Some("/etc".into()),
            variable("XDG_DATA_HOME").or_else(|| in_home(".local/share")),
            variable("XDG_DATA_DIRS").or(Some("/usr/local/share:/usr/share".into())),
        ];
        let usual = roots.into_iter().flatten().flat_map(paths).map(|it| it.join("vulkan/icd.d"));
        variable(ADDITIONAL).into_iter().flat_map(paths).chain(usual).collect()
    });

    let mut manifests = Vec::new();
    for place in places {
        let mut files = match fs::read_dir(&place) {
            Ok(folder) => folder.flatten().map(|file| file.path()).collect(),
            Err(_) => vec![place],
        };
        files.sort();
        for file in files {
            if is_manifest(&file) && !manifests.contains(&file) {
                manifests.push(file);
            }
        }
    }
    manifests
}

fn is_manifest(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "json") && path.is_file()
}
