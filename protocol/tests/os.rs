//! What every system's layer must do. The end-to-end tests run on Linux only; these run anywhere.
//!
//! A test starts this program again as its child, which then runs `child` alone.
#![cfg(not(loom))]

use std::io::{self, BufRead, BufReader, PipeReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use bincode::config::standard;
use bincode::serde::{decode_from_slice, encode_to_vec};
use troupe_protocol::Needs;
use troupe_protocol::os::{
    self, Child, Confinement, ControlListener, Courier, Ending, Inbox, Limits, Sealed, SharedWords,
    Ticket,
};

const LIMITS: Limits = Limits {
    memory_bytes: 512 << 20,
};
const ROLE: &str = "TROUPE_TEST_ROLE";
const GIVEN: &str = "TROUPE_TEST_GIVEN";
const READY: &str = "ready";

fn command(role: &str) -> Command {
    let mut command = os::own_program().unwrap();
    command.args(["--exact", "child", "--ignored", "--nocapture"]);
    command.env(ROLE, role).stdout(Stdio::null());
    command
}

/// Returns once the child has taken on its limits, with the rest of what it prints.
fn start(mut command: Command) -> (Child, BufReader<PipeReader>) {
    let (printed, printed_end) = io::pipe().unwrap();
    command.stderr(printed_end);
    let child = Child::spawn(command, LIMITS).unwrap();
    let mut printed = BufReader::new(printed);
    expect_ready(&mut printed);
    (child, printed)
}

fn expect_ready(printed: &mut impl BufRead) {
    let mut line = String::new();
    printed.read_line(&mut line).unwrap();
    assert_eq!(line.trim_end(), READY);
}

fn wait_for<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(45);
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn outcome(command: Command) -> (Ending, String) {
    let (mut child, printed) = start(command);
    let printed = io::read_to_string(printed).unwrap();
    (wait_for(|| child.ending()), printed)
}

fn rest() -> ! {
    loop {
        std::thread::park();
    }
}

#[test]
#[ignore = "the other tests run it as their child"]
fn child() {
    let Ok(role) = std::env::var(ROLE) else {
        return;
    };
    let given = std::env::var(GIVEN).unwrap_or_default();
    os::adopt_limits().unwrap();
    eprintln!("{READY}");
    match role.as_str() {
        "exit" => std::process::exit(7),
        "abort" => std::process::abort(),
        "rest" => rest(),
        "spin" => loop {
            std::hint::spin_loop();
        },
        "hoard" => {
            let _hoard = std::hint::black_box(vec![1u8; 2 * LIMITS.memory_bytes as usize]);
            rest()
        }
        "host" => {
            let _child = Child::spawn(command("rest"), LIMITS).unwrap();
            rest()
        }
        "copy" => {
            let bytes = Vec::from_iter(given.split(' ').map(|byte| byte.parse::<u8>().unwrap()));
            let ((words, pack), _): ((Ticket, Ticket), _) =
                decode_from_slice(&bytes, standard()).unwrap();
            let inbox = Inbox::open();
            let words = inbox.take_words(words).unwrap();
            // A clip arrives after the handshake.
            let confined = os::confine(Confinement::Worker(Needs::default()));
            // qemu has no seccomp to give.
            assert!(
                confined.is_ok() || std::env::var_os("QEMU_LD_PREFIX").is_some(),
                "{confined:?}"
            );
            let pack = inbox.take_pack(pack).unwrap();
            assert_eq!(pack.len(), words.words().len());
            for (word, &byte) in words.words().iter().zip(pack.iter()) {
                word.fetch_add(byte.into(), SeqCst);
            }
        }
        "trespass" => {
            let mut another = command("exit");
            os::confine(Confinement::Importer).unwrap();
            eprintln!("read {}", std::fs::read(&given).is_ok());
            eprintln!("wrote {}", std::fs::write(&given, "").is_ok());
            eprintln!("started {}", another.spawn().is_ok());
        }
        _ => unreachable!(),
    }
    std::process::exit(0)
}

#[test]
fn a_child_reads_a_pack_and_writes_a_region() {
    let pack = Sealed::read(&mut &[1, 2, 3, 4][..], 3).unwrap();
    let region = SharedWords::create(3).unwrap();
    region.words()[0].store(10, SeqCst);
    let (mut courier, input) = Courier::new().unwrap();
    let tickets = (
        courier.give_words(&region).unwrap(),
        courier.give_pack(&pack).unwrap(),
    );
    // What is on its way outlives the host's use for it.
    drop(pack);
    let tickets = encode_to_vec(&tickets, standard()).unwrap();
    let tickets = Vec::from_iter(tickets.iter().map(u8::to_string));
    let mut copy = command("copy");
    copy.env(GIVEN, tickets.join(" ")).stdin(input);
    assert_eq!(outcome(copy), (Ending::Exited(0), String::new()));
    let words = Vec::from_iter(region.words().iter().map(|word| word.load(SeqCst)));
    assert_eq!(words, [11, 2, 3]);
}

#[test]
fn a_pack_that_ends_early_is_an_error() {
    let error = Sealed::read(&mut &[1, 2][..], 3).err().unwrap();
    assert_eq!(error.kind(), io::ErrorKind::UnexpectedEof);
}

#[test]
fn an_exit_is_told_from_an_abort() {
    assert_eq!(outcome(command("exit")).0, Ending::Exited(7));
    let ending = outcome(command("abort")).0;
    assert!(ending.to_string().contains("an abort"), "{ending}");
}

#[test]
fn a_resting_child_is_asleep_and_can_be_killed() {
    let (mut child, _printed) = start(command("rest"));
    wait_for(|| child.activity().filter(|activity| activity.asleep));
    assert_eq!((child.ending(), child.descendants()), (None, 0));
    child.kill();
    wait_for(|| child.is_gone().then_some(()));
}

#[test]
fn a_spinning_child_uses_cpu_time() {
    let (child, _printed) = start(command("spin"));
    let enough = child.cpu_time().unwrap() + Duration::from_millis(50);
    wait_for(|| child.cpu_time().filter(|&used| used > enough));
    assert!(os::cpu_time_of(child.id()).unwrap() > Duration::ZERO);
    assert!((1..LIMITS.memory_bytes).contains(&os::memory_of(child.id()).unwrap()));
}

#[test]
fn a_child_cannot_pass_its_memory_cap() {
    let (mut child, printed) = start(command("hoard"));
    wait_for(|| child.ending());
    let printed = io::read_to_string(printed).unwrap();
    assert!(printed.contains("memory allocation of"), "{printed}");
}

#[test]
fn a_child_dies_with_its_host() {
    let mut host = command("host").stderr(Stdio::piped()).spawn().unwrap();
    let mut printed = BufReader::new(host.stderr.take().unwrap());
    // The host, and then its child, which holds the pipe open for as long as it lives.
    expect_ready(&mut printed);
    expect_ready(&mut printed);
    host.kill().unwrap();
    host.wait().unwrap();
    let reader = std::thread::spawn(|| io::read_to_string(printed));
    wait_for(|| reader.is_finished().then_some(()));
}

#[test]
fn an_importer_can_read_but_neither_write_nor_start_programs() {
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let mut trespass = command("trespass");
    trespass.env(GIVEN, &file);
    let printed = outcome(trespass).1;
    assert_eq!(printed, "read true\nwrote false\nstarted false\n");
}

#[test]
fn the_control_socket_serves_its_user_and_replaces_only_a_dead_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("control");
    let listener = ControlListener::bind(&path).unwrap();
    let mut client = os::connect_control(&path).unwrap();
    client.write_all(b"hello").unwrap();
    let mut heard = [0; 5];
    listener.accept().unwrap().read_exact(&mut heard).unwrap();
    assert_eq!(&heard, b"hello");
    let taken = ControlListener::bind(&path).err().unwrap();
    assert_eq!(taken.kind(), io::ErrorKind::AddrInUse);
    drop(listener);
    // Another test's child holds a copy of the socket until it has started.
    wait_for(|| ControlListener::bind(&path).ok());
}

#[test]
fn a_control_stream_gives_up_on_silence_and_delivers_what_was_sent_before_the_end() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("control");
    let listener = ControlListener::bind(&path).unwrap();
    let mut client = os::connect_control(&path).unwrap();
    let mut host = listener.accept().unwrap();
    (client.set_read_timeout(Some(Duration::from_millis(1)))).unwrap();
    assert!(client.read(&mut [0]).is_err());
    client.set_read_timeout(None).unwrap();
    let long = "status".repeat(100_000);
    std::thread::scope(|scope| {
        let sent = long.as_bytes();
        scope.spawn(move || host.write_all(sent).unwrap());
        assert!(io::read_to_string(client).unwrap() == long);
    });
}
