//! Links the program at a fixed address on Linux.
//!
//! Every worker is this program. Moving it to a random address rewrites a megabyte of its tables, which each
//! worker would then hold a copy of, and pay for when it starts. Libraries, stacks and heaps are still
//! placed at random.

fn main() {
    let is = |name, value: &str| std::env::var(name).is_ok_and(|it| it == value);
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
