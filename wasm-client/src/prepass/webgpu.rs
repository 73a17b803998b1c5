//! Runs `frame.wgsl`.

use futures_channel::mpsc;
use gloo_timers::callback::Timeout;
use sketchless_core::drawing::Drawing;
use sketchless_core::prepass::{
    CHANNELS, Frame, FrameFormat, Placement, Segment, placements, rasterise, segments,
};
use wgpu::BufferUsages;

/// As the shader declares it.
const WORKGROUP_SIDE: usize = 8;
/// How far a pixel may differ from the CPU's, out of 255.
const TOLERANCE: u8 = 2;
/// A device that has hung reports nothing.
const TIMEOUT_MS: u32 = 4000;

pub struct WebGpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::ComputePipeline,
}

impl WebGpu {
    /// Returns `None` unless a device gives the same frame as the CPU. Some drivers run a shader
    /// without complaint, and give nonsense or nothing.
    pub async fn open() -> Option<Self> {
        let webgpu = Self::unchecked().await?;
        let corner = vec![[0.1, 0.2], [0.7, 0.3], [0.4, 0.9]];
        let drawing = Drawing::new(vec![corner, vec![[0.8, 0.8]]]);
        let format = FrameFormat::new(20, 1.5);
        let segments: Vec<_> = segments(&drawing).collect();
        let placements = placements(&drawing, format);
        let frame = webgpu.frame(&segments, placements, format).await?;
        let mut pairs = frame.0.into_iter().zip(rasterise(&drawing, format).0);
        let agrees = pairs.all(|(gpu, cpu)| gpu.abs_diff(cpu) <= TOLERANCE);
        agrees.then_some(webgpu)
    }

    async fn unchecked() -> Option<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let adapter = instance.request_adapter(&Default::default()).await.ok()?;
        let (device, queue) = adapter.request_device(&Default::default()).await.ok()?;
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device.create_shader_module(wgpu::include_wgsl!("frame.wgsl")),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        Some(Self {
            device,
            queue,
            pipeline,
        })
    }

    /// `None` when the device has been lost.
    pub async fn frame(
        &self,
        segments: &[Segment],
        placements: [Placement; CHANNELS],
        format: FrameFormat,
    ) -> Option<Frame> {
        let [placed, fitted] = placements.map(|it| [it.scale, it.offset[0], it.offset[1], 0.0]);
        let sizes = [format.side as f32, format.reach(), 0.0, 0.0];
        let settings = [placed, fitted, sizes];
        let pixel_bytes = format.byte_count() * size_of::<u32>();
        let buffers = [
            self.upload(bytemuck::cast_slice(&settings), BufferUsages::UNIFORM),
            self.upload(bytemuck::cast_slice(segments), BufferUsages::STORAGE),
            self.buffer(pixel_bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC),
            self.buffer(pixel_bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
        ];
        let [bound @ .., readable] = &buffers;
        self.dispatch(bound, readable, format.side);
        let frame = read(readable).await;
        buffers.iter().for_each(wgpu::Buffer::destroy);
        frame
    }

    fn dispatch(&self, bound: &[wgpu::Buffer; 3], readable: &wgpu::Buffer, side: usize) {
        let entries: Vec<_> = (0..)
            .zip(bound)
            .map(|(binding, buffer)| wgpu::BindGroupEntry {
                binding,
                resource: buffer.as_entire_binding(),
            })
            .collect();
        let bindings = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        let groups = side.div_ceil(WORKGROUP_SIDE) as u32;
        pass.dispatch_workgroups(groups, groups, CHANNELS as u32);
        drop(pass);
        let [.., pixels] = bound;
        encoder.copy_buffer_to_buffer(pixels, 0, readable, 0, readable.size());
        self.queue.submit([encoder.finish()]);
    }

    fn buffer(&self, bytes: usize, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes as u64,
            usage,
            mapped_at_creation: false,
        })
    }

    fn upload(&self, bytes: &[u8], usage: BufferUsages) -> wgpu::Buffer {
        let buffer = self.buffer(bytes.len(), usage | BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, bytes);
        buffer
    }
}

impl Drop for WebGpu {
    fn drop(&mut self) {
        self.device.destroy();
    }
}

async fn read(buffer: &wgpu::Buffer) -> Option<Frame> {
    let (report, mut reports) = mpsc::unbounded();
    let give_up = report.clone();
    let _timer = Timeout::new(TIMEOUT_MS, move || drop(give_up.unbounded_send(false)));
    buffer.map_async(wgpu::MapMode::Read, .., move |result| {
        drop(report.unbounded_send(result.is_ok()))
    });
    reports.recv().await.ok().filter(|&is_mapped| is_mapped)?;
    let words = buffer.get_mapped_range(..).ok()?;
    // Each pixel is a little-endian u32 under 256.
    let pixels = words.iter().step_by(size_of::<u32>());
    Some(Frame(pixels.copied().collect()))
}
