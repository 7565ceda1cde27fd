//! Builds `rewright-opt` into the wheel's folder of scripts, since maturin builds a module or a program, but not both.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"))
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_PROGRAM").is_none() {
        return;
    }
    let (target, out) = (variable("TARGET"), PathBuf::from(variable("OUT_DIR")));
    // Cargo names the profile only in this path: PROFILE/build/PACKAGE/out.
    let profile_folder = out.ancestors().nth(3).expect("a folder of a profile");
    let profile = profile_folder.file_name().and_then(|name| name.to_str()).expect("a profile");
    // The outer build holds the lock on its own folder.
    let folder = profile_folder.join("program");
    let status = Command::new(variable("CARGO"))
        .args(["build", "--package", "rewright-job", "--bin", "rewright-opt", "--target", &target])
        .args(["--profile", if profile == "debug" { "dev" } else { profile }])
        .env("CARGO_TARGET_DIR", &folder)
        // The program catches no panic, and is faster without the means to.
        .env("CARGO_PROFILE_RELEASE_PANIC", "abort")
        .status();
    assert!(status.is_ok_and(|status| status.success()), "rewright-opt did not build");

    let name = if variable("CARGO_CFG_TARGET_OS") == "windows" { "rewright-opt.exe" } else { "rewright-opt" };
    let (built, script) = (folder.join(&target).join(profile).join(name), Path::new("wheel/scripts").join(name));
    if fs::read(&built).ok() != fs::read(&script).ok() {
        fs::copy(&built, &script).expect("a folder for scripts");
    }
    println!("cargo::rerun-if-changed=..");
}
