use std::net::TcpStream;

use serde_json::json;
use sketchless_core::prepass::{Frame, FrameFormat, rasterise};
use sketchless_core::protocol::{Answer, Query, ServerMessage};
use tungstenite::{Message, WebSocket};

use crate::support::server::Server;
use crate::support::{Portraits, parse_drawing};

type Socket = WebSocket<TcpStream>;

pub fn receive(socket: &mut Socket) -> ServerMessage {
    let text = std::iter::repeat_with(|| socket.read().unwrap()).find(|message| !message.is_ping());
    serde_json::from_str(text.unwrap().to_text().unwrap()).unwrap()
}

/// Reads until the server closes the stream, and gives the last message.
pub fn last_message(socket: &mut Socket) -> String {
    let messages = std::iter::from_fn(|| socket.read().ok());
    messages.last().unwrap().to_string()
}

fn receive_answer(socket: &mut Socket) -> Answer {
    match receive(socket) {
        ServerMessage::Answer(answer) => answer,
        other => panic!("{other:?}"),
    }
}

pub fn greeted(server: &Server) -> (Socket, FrameFormat) {
    let mut socket = server.open_stream();
    let ServerMessage::Hello {
        protocol: 1,
        frame,
        strokes: false,
    } = receive(&mut socket)
    else {
        panic!("no hello")
    };
    assert!(matches!(receive(&mut socket), ServerMessage::Gallery(_)));
    (socket, frame)
}

pub fn message(sequence: u32, frame: Frame) -> Message {
    let sequence = Some(sequence);
    let query = Query {
        sequence,
        ..Query::default()
    };
    Message::binary(query.into_binary(&frame))
}

#[test]
fn clients_at_once_each_get_what_the_api_gives_for_their_drawing() {
    let server = Server::of_sample(20);
    let drawings = Portraits::new(0, 8).drawings();
    let mut sockets: Vec<_> = drawings.iter().map(|_| greeted(&server)).collect();
    let frame_of = |json| rasterise(&parse_drawing(json), sockets[0].1);
    let frames: Vec<_> = drawings.iter().map(frame_of).collect();
    for ((socket, _), frame) in sockets.iter_mut().zip(frames) {
        socket.send(message(7, frame)).unwrap();
    }
    for ((socket, _), drawing) in sockets.iter_mut().zip(&drawings) {
        let answer = receive_answer(socket);
        let expected: Answer = serde_json::from_value(server.search(drawing)).unwrap();
        assert_eq!(answer.sequence, Some(7));
        assert_eq!(answer.matches[0].photo, expected.matches[0].photo);
        assert_eq!(answer.embedding.len(), expected.embedding.len());
        let mut pairs = answer.embedding.iter().zip(&expected.embedding);
        assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-5));
    }
}

#[test]
fn of_a_burst_the_newest_frame_is_answered_and_stale_ones_are_dropped() {
    let server = Server::of_sample(3);
    let (mut socket, format) = greeted(&server);
    for sequence in 1..=500 {
        socket
            .write(message(sequence, Frame(vec![9; format.byte_count()])))
            .unwrap();
    }
    socket.flush().unwrap();
    let mut answered = Vec::new();
    while answered.last() != Some(&500) {
        answered.push(receive_answer(&mut socket).sequence.unwrap());
    }
    assert!(answered.is_sorted() && answered.len() < 500, "{answered:?}");
}

#[test]
fn a_bad_frame_is_named_and_the_stream_goes_on() {
    let server = Server::of_sample(3);
    let (mut socket, format) = greeted(&server);
    let size = format.byte_count();
    for (bad, code) in [
        (message(1, Frame(vec![9; size - 1])), "wrong_frame_size"),
        (message(1, Frame(vec![9; size * 4])), "wrong_frame_size"),
        (Message::binary(Vec::new()), "wrong_frame_size"),
        (message(1, Frame(vec![0; size])), "empty_drawing"),
        (Message::text("{"), "broken_json"),
    ] {
        socket.send(bad).unwrap();
        assert!(matches!(receive(&mut socket), ServerMessage::Error(error) if error.code == code));
        socket.send(message(2, Frame(vec![9; size]))).unwrap();
        assert_eq!(receive_answer(&mut socket).matches.len(), 3);
    }
}

#[test]
fn strokes_or_a_face_alone_get_on_the_stream_what_the_api_gives() {
    let server = Server::of_sample(12);
    let (mut socket, _) = greeted(&server);
    let mut drawing = Portraits::new(0, 1).drawings().remove(0);
    (drawing["sequence"], drawing["k"]) = (json!(5), json!(3));
    let face = json!({"sequence": 6, "more": [{"photo": "portrait-007.png"}]});
    for (query, first) in [(drawing, "portrait-001.png"), (face, "portrait-007.png")] {
        socket.send(Message::text(query.to_string())).unwrap();
        let mut answer = receive_answer(&mut socket);
        assert!(answer.timings.take().is_some());
        assert_eq!(
            (json!(answer.sequence), &*answer.matches[0].photo),
            (query["sequence"].clone(), first)
        );
        assert_eq!(
            answer,
            serde_json::from_value(server.search(&query)).unwrap()
        );
    }
}
