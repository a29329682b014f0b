//! Reads one file, opening containers until only modules are left.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;

use super::batch::Kind;
use super::form::{self, Form};
use super::limits::{Budget, MIB};
use super::origin::Origin;
use super::output::Output;
use super::reader::{Options, Reader};
use super::sink::{Sink, Stopped};
use super::skip::{Problem, Reason};
use super::stream::{FileCursor, Source, Stream};
use super::walk::Input;
use super::{archive, binary, carve, compression, extent, fossilize, text};

/// Reports everything in a file to `sink`, and returns when the sink has had it all.
pub(crate) fn read(input: &Input, options: &Options, sink: &dyn Sink) -> Result<(), Stopped> {
    let output = Output { path: &input.path, sink };
    if let Err(error) = read_file(input, *options, output) {
        output.skip(&input.origin, Reason::Unreadable.because(error.to_string()));
    }
    if sink.stopped() { Err(Stopped) } else { Ok(()) }
}

fn read_file(input: &Input, options: Options, output: Output<'_>) -> io::Result<()> {
    // A pipe may have taken the file's place since the walk.
    let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(&input.path)?;
    if !options.carve && read_small_module(&file, input, output)? {
        return Ok(());
    }
    let size = file.metadata()?.len();
    let budget = Budget::new(size, output.sink);
    rayon::in_place_scope(|scope| {
        let mut reader = Reader::new(scope, output, &budget, options);
        let source = Source::File(FileCursor::new(&file, size));
        read_stream(&mut reader, &input.origin, &mut Stream::new(source, &budget).expecting(size));
        reader.finish();
    });
    if let Some(overrun) = budget.overrun() {
        output.skip(&input.origin, overrun);
    }
    Ok(())
}

/// The common case, in one system call and with no allocation. False if the file is anything else.
fn read_small_module(mut file: &File, input: &Input, output: Output<'_>) -> io::Result<bool> {
    thread_local!(static BUFFER: Cell<Vec<u32>> = const { Cell::new(Vec::new()) });
    if input.stamp.size > MIB as u64 {
        return Ok(false);
    }
    let size = input.stamp.size as usize;
    let mut buffer = BUFFER.take();
    // The spare room shows whether the file has grown.
    buffer.resize(buffer.len().max(size / 4 + 1), 0);
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut buffer);
    let is_module = file.read(bytes)? == size
        && binary::has_magic(&bytes[..size])
        && !extent::has_header(&bytes[1..size]);
    if is_module {
        binary::report_bytes(output, &input.origin, &bytes[..size]);
    }
    BUFFER.set(buffer);
    Ok(is_module)
}

/// Accounts for whatever the stream holds.
fn read_stream(reader: &mut Reader<'_, '_>, origin: &Origin, stream: &mut Stream<'_>) {
    if let Err(problem) = read_by_form(reader, origin, stream) {
        reader.skip(origin, problem);
    }
}

fn read_by_form(
    reader: &mut Reader<'_, '_>,
    origin: &Origin,
    stream: &mut Stream<'_>,
) -> Result<(), Problem> {
    let carve = reader.options.carve;
    match Form::of(stream.peek(form::HEAD)) {
        Form::Module if carve::is_pack(stream, carve) => carve::read(reader, origin, stream, None),
        Form::Module => {
            let bytes = stream.take_rest("the module")?;
            reader.submit(origin.clone(), Kind::Module, bytes);
            Ok(())
        }
        Form::Text if carve && extent::has_header(stream.peek(text::ALWAYS_READ)) => {
            carve::read(reader, origin, stream, None)
        }
        Form::Text if text::is_worth_reading(stream) => {
            let bytes = stream.take_rest("the text")?;
            reader.submit(origin.clone(), Kind::Text, bytes);
            Ok(())
        }
        Form::Text => give_up(reader, origin, stream, text::not_worth_reading()),
        Form::Other(problem) => give_up(reader, origin, stream, problem),
        Form::Fossilize => fossilize::read(reader, &origin.archive(), stream),
        Form::Zip => reader
            .nested(|reader| archive::read_zip(reader, &origin.archive(), stream, read_stream)),
        Form::Tar => reader
            .nested(|reader| archive::read_tar(reader, &origin.archive(), stream, read_stream)),
        Form::Compressed(method) => reader.nested(|reader| {
            let mut decoder = compression::Decoder::new(method, stream)?;
            read_stream(
                reader,
                origin,
                &mut Stream::new(Source::Unpacked(&mut decoder), reader.budget),
            );
            Ok(())
        }),
    }
}

fn give_up(
    reader: &mut Reader<'_, '_>,
    origin: &Origin,
    stream: &mut Stream<'_>,
    problem: Problem,
) -> Result<(), Problem> {
    if !reader.options.carve {
        // Damage can be why the contents look like nothing.
        return Err(stream.failure().unwrap_or_else(|| carve::advise(stream, problem)));
    }
    let invites_carving = matches!(problem.reason, Reason::Executable | Reason::OtherBinary);
    carve::read(reader, origin, stream, (!invites_carving).then_some(problem))
}
