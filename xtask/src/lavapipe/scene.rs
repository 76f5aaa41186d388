//! Has the driver build acceleration structures.

use anyhow::Result;
use ash::vk;
use realgar_device::rays::{Geometry, Primitives, Scene};

use super::vulkan::Device;

/// With its count of primitives.
type Described = (vk::AccelerationStructureGeometryKHR<'static>, u32);

fn upload(device: &Device, bytes: &[u8]) -> Result<vk::DeviceOrHostAddressConstKHR> {
    Ok(vk::DeviceOrHostAddressConstKHR { device_address: device.buffer(bytes)?.address })
}

fn bytes_of(floats: &[f32]) -> Vec<u8> {
    floats.iter().flat_map(|each| each.to_le_bytes()).collect()
}

fn describe(device: &Device, geometry: &Geometry) -> Result<Described> {
    let (ty, data, count) = match &geometry.primitives {
        Primitives::Triangles(all) => {
            let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
                .vertex_format(vk::Format::R32G32B32_SFLOAT)
                .vertex_data(upload(device, &bytes_of(all.as_flattened().as_flattened()))?)
                .vertex_stride(12)
                .max_vertex(3 * all.len() as u32 - 1)
                .index_type(vk::IndexType::NONE_KHR);
            let data = vk::AccelerationStructureGeometryDataKHR { triangles };
            (vk::GeometryTypeKHR::TRIANGLES, data, all.len())
        }
        Primitives::Boxes(all) => {
            let aabbs = vk::AccelerationStructureGeometryAabbsDataKHR::default()
                .data(upload(device, &bytes_of(all.as_flattened().as_flattened()))?)
                .stride(24);
            (
                vk::GeometryTypeKHR::AABBS,
                vk::AccelerationStructureGeometryDataKHR { aabbs },
                all.len(),
            )
        }
    };
    let flags = match geometry.is_opaque {
        true => vk::GeometryFlagsKHR::OPAQUE,
        false => vk::GeometryFlagsKHR::NO_DUPLICATE_ANY_HIT_INVOCATION,
    };
    let whole = vk::AccelerationStructureGeometryKHR::default().geometry_type(ty).geometry(data);
    Ok((whole.flags(flags), count as u32))
}

fn build(
    device: &Device,
    level: vk::AccelerationStructureTypeKHR,
    parts: Vec<Described>,
) -> Result<vk::AccelerationStructureKHR> {
    let (api, (geometries, counts)): (_, (Vec<_>, Vec<_>)) =
        (&device.structures, parts.into_iter().unzip());
    let job = vk::AccelerationStructureBuildGeometryInfoKHR::default()
        .ty(level)
        .flags(vk::BuildAccelerationStructureFlagsKHR::ALLOW_DATA_ACCESS)
        .geometries(&geometries);
    let (mut sizes, place) = (Default::default(), vk::AccelerationStructureBuildTypeKHR::DEVICE);
    unsafe { api.get_acceleration_structure_build_sizes(place, &job, &counts, &mut sizes) };
    let room = |size: u64| device.buffer(&vec![0; size as usize]);
    let wanted = vk::AccelerationStructureCreateInfoKHR::default()
        .buffer(room(sizes.acceleration_structure_size)?.handle)
        .size(sizes.acceleration_structure_size)
        .ty(level);
    let made = unsafe { api.create_acceleration_structure(&wanted, None)? };
    let scratch =
        vk::DeviceOrHostAddressKHR { device_address: room(sizes.build_scratch_size)?.address };
    let job = [job.dst_acceleration_structure(made).scratch_data(scratch)];
    let range =
        |&count| vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(count);
    let ranges: Vec<_> = counts.iter().map(range).collect();
    let commands = device
        .record(|all| unsafe { api.cmd_build_acceleration_structures(all, &job, &[&ranges]) });
    device.submit(commands?).map(|()| made)
}

pub fn top_level(device: &Device, scene: &Scene) -> Result<vk::AccelerationStructureKHR> {
    let mut addresses = Vec::new();
    for object in &scene.objects {
        let parts = object.iter().map(|each| describe(device, each)).collect::<Result<_>>()?;
        let made = build(device, vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL, parts)?;
        let asked =
            vk::AccelerationStructureDeviceAddressInfoKHR::default().acceleration_structure(made);
        addresses
            .push(unsafe { device.structures.get_acceleration_structure_device_address(&asked) });
    }
    let mut bytes = Vec::new();
    for instance in &scene.instances {
        bytes.extend(bytes_of(instance.transform.as_flattened()));
        bytes.extend(instance.packed().map(u32::to_le_bytes).as_flattened());
        bytes.extend(addresses[instance.object].to_le_bytes());
    }
    let instances =
        vk::AccelerationStructureGeometryInstancesDataKHR::default().data(upload(device, &bytes)?);
    let whole = vk::AccelerationStructureGeometryKHR::default()
        .geometry_type(vk::GeometryTypeKHR::INSTANCES)
        .geometry(vk::AccelerationStructureGeometryDataKHR { instances });
    let parts = vec![(whole, scene.instances.len() as u32)];
    build(device, vk::AccelerationStructureTypeKHR::TOP_LEVEL, parts)
}
