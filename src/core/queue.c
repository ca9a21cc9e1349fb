/*
 * queue.c
 *		The two stacks.
 *
 * A union for every suffix of n inputs is n dense sketches. Where that is too much, the front keeps
 * one in every sqrt(n), and fills in a stretch between two when the head reaches it. That applies
 * each input once more, and holds 2 sqrt(n) sketches.
 */
#include "core/queue.h"

#include <math.h>

#define FIRST_CAPACITY 16

HlcQueue
hlc_queue_empty(HlcSketch blank, HlcApplyInput apply, size_t front_allowance)
{
	return (HlcQueue){
		.blank = blank, .apply = apply, .front_allowance = front_allowance, .back = blank};
}

static uint64_t *
input_at(const HlcQueue *queue, uint64_t position)
{
	return &queue->inputs[position & (queue->capacity - 1)];
}

void
hlc_queue_push(HlcQueue *queue, uint64_t input)
{
	if (queue->tail - queue->head == queue->capacity)
	{
		size_t capacity = HLC_MAX(2 * queue->capacity, FIRST_CAPACITY);
		uint64_t *inputs = hlc_host_alloc(queue->blank.arena, capacity * sizeof(uint64_t));

		for (uint64_t position = queue->head; position < queue->tail; position++)
			inputs[position & (capacity - 1)] = *input_at(queue, position);
		if (queue->inputs != NULL)
			hlc_host_free(queue->inputs);
		queue->inputs = inputs;
		queue->capacity = capacity;
	}
	*input_at(queue, queue->tail++) = input;
}

/* Pushes a copy of the top suffix, to be extended. */
static HlcSuffix *
push_suffix(HlcQueue *queue)
{
	HlcArena arena = queue->blank.arena;

	if (queue->front_count == queue->front_capacity)
	{
		size_t capacity = HLC_MAX(2 * queue->front_capacity, FIRST_CAPACITY);
		HlcSuffix *front = hlc_host_alloc(arena, capacity * sizeof(HlcSuffix));

		if (queue->front != NULL)
		{
			memcpy(front, queue->front, queue->front_count * sizeof(HlcSuffix));
			hlc_host_free(queue->front);
		}
		queue->front = front;
		queue->front_capacity = capacity;
	}

	HlcSuffix *top = &queue->front[queue->front_count];

	*top = (HlcSuffix){queue->split, queue->blank};
	if (queue->front_count > 0)
		*top = (HlcSuffix){top[-1].start, hlc_sketch_copy(&top[-1].sketch, arena)};
	queue->front_count++;
	return top;
}

/* Extends the front to the head: a suffix every `stride` inputs, and all in the last stretch. */
static void
extend_front(HlcQueue *queue, uint64_t stride)
{
	uint64_t start =
		queue->front_count > 0 ? queue->front[queue->front_count - 1].start : queue->split;

	while (start > queue->head)
	{
		HlcSuffix *top = push_suffix(queue);
		uint64_t next = start - 1 - queue->head;

		start = queue->head + (next < stride ? next : next - next % stride);
		while (top->start > start)
		{
			queue->apply(&top->sketch, *input_at(queue, --top->start));
			hlc_host_poll();
		}
	}
}

uint64_t
hlc_queue_pop(HlcQueue *queue)
{
	uint64_t oldest = *input_at(queue, queue->head++);

	if (queue->front_count > 0)
	{
		hlc_sketch_free(&queue->front[--queue->front_count].sketch);
		extend_front(queue, UINT64_MAX);
		return oldest;
	}

	size_t suffix_size = sizeof(HlcSuffix) + hlc_sketch_memory(&queue->back);
	uint64_t count = queue->tail - queue->head;

	hlc_sketch_free(&queue->back);
	queue->back = queue->blank;
	queue->split = queue->tail;
	extend_front(queue, count <= queue->front_allowance / suffix_size
							? UINT64_MAX
							: (uint64_t) sqrt((double) count));
	return oldest;
}
