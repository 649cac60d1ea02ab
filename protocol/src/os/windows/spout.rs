//! Shares a picture with other programs as a Spout sender: a shared Direct3D 11 texture.

use std::io;

use ::windows::Win32::Foundation::HMODULE;
use ::windows::Win32::Graphics::Direct3D::D3D_DRIVER_TYPE_HARDWARE;
use ::windows::Win32::Graphics::Direct3D11::{
    D3D11_BIND_RENDER_TARGET, D3D11_BIND_SHADER_RESOURCE, D3D11_CREATE_DEVICE_BGRA_SUPPORT,
    D3D11_RESOURCE_MISC_SHARED, D3D11_SDK_VERSION, D3D11_TEXTURE2D_DESC, D3D11CreateDevice,
    ID3D11Device, ID3D11DeviceContext, ID3D11Texture2D,
};
use ::windows::Win32::Graphics::Dxgi::Common::{DXGI_FORMAT_R8G8B8A8_UNORM, DXGI_SAMPLE_DESC};
use ::windows::Win32::Graphics::Dxgi::IDXGIResource;
use ::windows::core::Interface;

use super::spout_names::{Announcement, Lock};

pub struct SharedPicture {
    /// It comes first, so that the name goes before the texture.
    _announcement: Announcement,
    access: Lock,
    device: ID3D11Device,
    context: ID3D11DeviceContext,
    texture: ID3D11Texture2D,
    size: [u32; 2],
}

impl SharedPicture {
    pub const WAY: Option<&str> = Some("spout");

    pub fn open(name: &str, size @ [width, height]: [u32; 2], _fps: u32) -> io::Result<Self> {
        let description = D3D11_TEXTURE2D_DESC {
            Width: width,
            Height: height,
            MipLevels: 1,
            ArraySize: 1,
            Format: DXGI_FORMAT_R8G8B8A8_UNORM,
            SampleDesc: DXGI_SAMPLE_DESC {
                Count: 1,
                Quality: 0,
            },
            BindFlags: (D3D11_BIND_RENDER_TARGET.0 | D3D11_BIND_SHADER_RESOURCE.0) as u32,
            MiscFlags: D3D11_RESOURCE_MISC_SHARED.0 as u32,
            ..Default::default()
        };
        let (mut device, mut context, mut texture) = (None, None, None);
        let missing = || io::Error::other("Direct3D 11 has no device here");
        // SAFETY: each pointer is to a place for a result.
        unsafe {
            D3D11CreateDevice(
                None,
                D3D_DRIVER_TYPE_HARDWARE,
                HMODULE::default(),
                D3D11_CREATE_DEVICE_BGRA_SUPPORT,
                None,
                D3D11_SDK_VERSION,
                Some(&mut device),
                None,
                Some(&mut context),
            )
        }?;
        let (device, context): (ID3D11Device, _) = device.zip(context).ok_or_else(missing)?;
        // SAFETY: the description is whole, and the last pointer is to a place for the result.
        unsafe { device.CreateTexture2D(&description, None, Some(&mut texture)) }?;
        let texture: ID3D11Texture2D = texture.ok_or_else(missing)?;
        // SAFETY: the texture is a shared one. Such a handle has 32 bits, and is not closed.
        let handle = unsafe { texture.cast::<IDXGIResource>()?.GetSharedHandle() }?;
        Ok(Self {
            access: Lock::open(&format!("{name}_SpoutAccessMutex"))?,
            _announcement: Announcement::new(
                name,
                [handle.0 as u32, width, height, description.Format.0 as u32],
            )?,
            device,
            context,
            texture,
            size,
        })
    }

    /// Takes premultiplied RGBA, with rows that lie `stride` bytes apart. Returns whether it was shared.
    pub fn send(&mut self, rows: &[u8], stride: usize) -> io::Result<bool> {
        assert!(
            stride >= 4 * self.size[0] as usize && rows.len() >= stride * self.size[1] as usize
        );
        // SAFETY: there are rows enough for the whole texture, and the call copies them before it returns.
        let sent = self.access.with(|| unsafe {
            self.context.UpdateSubresource(
                &self.texture,
                0,
                None,
                rows.as_ptr().cast(),
                stride as u32,
                0,
            );
            self.context.Flush();
        });
        // SAFETY: the call only asks.
        unsafe { self.device.GetDeviceRemovedReason() }?;
        Ok(sent.is_some())
    }
}
