//! Compiles libretick from its amalgamation. It needs zstd, and the header of xxHash.

fn main() {
    println!("cargo:rerun-if-changed=native");
    cc::Build::new()
        .file("native/retick.c")
        .flag_if_supported("-std=c11")
        .opt_level(2)
        .warnings(false)
        .compile("retick");
    println!("cargo:rustc-link-lib=zstd");
}
