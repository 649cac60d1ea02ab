//! A worker that misbehaves on request: `options = { fault = "…" }` in a scene says how.

#[cfg(target_os = "linux")]
mod faults;
#[cfg(target_os = "linux")]
mod raw;
#[cfg(target_os = "linux")]
mod unserved;

#[cfg(target_os = "linux")]
fn main() -> std::process::ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["deaf"] => unserved::publish_without_listening(),
        ["hammer", bones, ticket] => unserved::hammer(bones.parse().unwrap(), ticket),
        _ => troupe_protocol::serve(Default::default(), |setup| Ok(faults::Faulty::new(setup))),
    }
}

#[cfg(not(target_os = "linux"))]
fn main() {}
